package terminal

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// LaunchOptions lists what a caller that is not on this machine may start.
func (t *Terminals) LaunchOptions(ctx context.Context) (deck.LaunchOptions, error) {
	options := deck.LaunchOptions{Agents: []string{}, Folders: []string{}}
	if err := t.Host.Check(); err != nil {
		options.Problem = err.Error()
	}
	for _, agent := range slices.Sorted(maps.Keys(t.Launchers)) {
		if _, err := t.Machine.LookPath(agent, "/", t.Env); err == nil || t.Launchers[agent] == (Plain{}) {
			options.Agents = append(options.Agents, agent)
		}
	}
	var folders []string
	for _, p := range slices.SortedFunc(maps.Values(t.Placements.Live()), func(a, b deck.Placement) int { return strings.Compare(a.Seat.Dir, b.Seat.Dir) }) {
		folders = append(folders, p.Seat.Dir)
	}
	past, err := t.Past.Folders(ctx)
	seen := map[string]bool{}
	for _, dir := range slices.Concat(folders, past, []string{deck.Getenv(t.Env, "HOME")}) {
		if seen[dir] || !filepath.IsAbs(dir) || t.Unlisted != nil && t.Unlisted(dir) {
			continue
		}
		seen[dir] = true
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			options.Folders = append(options.Folders, dir)
		}
	}
	return options, err
}
