package supervisors

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"deckd/actors/deck"
	"deckd/config"
	"deckd/drivers/command"
	"deckd/drivers/git"
)

// places is what tasks need of this machine.
type places struct {
	workspaces *git.Workspaces
	jobs       *command.Jobs
	repos      *config.Repos
}

func (d *daemon) wirePlaces() places {
	home := d.settings.Paths
	p := places{
		workspaces: &git.Workspaces{
			Root: home.Worktrees(), RemoteEnv: os.Environ(), Offline: d.settings.Loopback,
			Env: sync.OnceValue(func() []string { return command.WithoutSecrets(os.Environ(), nil) }),
		},
		jobs:  &command.Jobs{Env: os.Environ(), Logs: filepath.Dir(home.Log())},
		repos: &config.Repos{Paths: home, Agents: slices.Sorted(maps.Keys(d.chats.Chatters))},
	}
	d.api.Duties.InJob, d.terminals.Unlisted = p.jobs.Runs, p.workspaces.IsPlace
	used := d.chats.Choices
	d.chats.Choices = func(ctx context.Context) (deck.ChatOptions, error) {
		options, err := used(ctx)
		for _, folder := range p.repos.Folders() {
			if !slices.Contains(options.Folders, folder) {
				options.Folders = append(options.Folders, folder)
			}
		}
		return options, err
	}
	return p
}
