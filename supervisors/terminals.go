package supervisors

import (
	"context"
	"os"

	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/actors/terminal"
	"deckd/drivers/git"
	"deckd/drivers/process"
	"deckd/drivers/tmux"
	"deckd/drivers/tmux/records"
	"deckd/drivers/watch"
)

// newTerminals knows only the programs that have no driver; each agent's driver adds its own launcher.
func (d *daemon) newTerminals(sessions *session.Sessions) {
	home, placements := d.settings.Paths, watch.NewPlacements()
	sessions.Observe(placements.Observe)
	own := tmux.NewServer(home.TmuxSocket(), home.Terminals(), d.settings.TmuxMouse)
	d.panes.Own = own.Panes
	d.terminals = terminal.New(terminal.Options{
		Host: own, Records: records.Folder(home.Terminals()),
		Sessions: sessions, Placements: placements, Past: d.ledger, Problems: d.problems,
		Launchers: map[string]deck.Launcher{"shell": terminal.Plain{}},
		Env:       os.Environ(), AutoRestore: d.settings.AutoRestore,
		Machine: terminal.Machine{
			LookPath: process.LookPath, Lineage: process.Lineage, Reap: process.Reap,
			AddWorktree: func(ctx context.Context, dir, branch, name string) (string, func(), error) {
				return git.AddWorktree(ctx, dir, branch, home.Worktrees(), name)
			},
		},
	})
}
