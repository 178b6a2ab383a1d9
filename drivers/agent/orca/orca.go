// Package orca lists the agents in the Orca app that deckd does not follow by itself. Package host reaches their panes.
package orca

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/connect"
	app "deckd/drivers/host/orca"
)

// Name is what such an agent is called in deckd, whichever it is.
const Name = "orca"

// Kind registers Orca. There is nothing to set up.
var Kind = agent.Kind{Name: Name, Open: open, Gaps: gaps}

const (
	pollEvery = time.Second
	// maxFailures is how many polls in a row may fail, as while Orca's window reloads, before its agents leave the board.
	maxFailures = 5
	failedPause = 30 * time.Second
)

var unreadable = deck.Problem{
	Code: "orca_unreadable", Warning: true,
	Message: "Orca runs, but does not list its agents",
	Fix:     "the log has the cause; update Orca and deckd",
}

func find() (orca app.App, installed bool) {
	orca = app.Find(os.Environ())
	_, err := os.Stat(string(orca))
	return orca, err == nil
}

func gaps(connect.Home) []deck.Gap {
	if _, installed := find(); !installed {
		return nil
	}
	return []deck.Gap{{Why: "a deny does not reach an agent that only Orca reports", Fix: "use that agent's own permission settings"}}
}

func open(host agent.Host) agent.Driver {
	orca, installed := find()
	if !installed {
		return agent.Driver{}
	}
	placements := host.Placements()
	serve := func(ctx context.Context) error {
		return (&roster{Host: host, orca: orca, placements: placements}).serve(ctx)
	}
	return agent.Driver{Screen: dialogs{}, Services: map[string]func(context.Context) error{"agents": serve}}
}

// serve asks Orca while it runs, and else only waits for it to write its file.
func (r *roster) serve(ctx context.Context) error {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch for Orca: %w", err)
	}
	defer files.Close()
	if err := files.Add(string(r.orca)); err != nil {
		return fmt.Errorf("watch for Orca: %w", err)
	}
	next, failures := time.After(0), 0
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-r.placements.Wake():
			r.placements.DropEnded()
			continue
		case <-files.Errors: // Events were lost.
		case changed := <-files.Events:
			if filepath.Base(changed.Name) != app.RuntimeFile {
				continue
			}
		case <-next:
		}
		worktrees, err := r.orca.Worktrees(ctx)
		switch next = time.After(pollEvery); {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, app.ErrNotRunning):
			next, failures = nil, 0
		case err == nil:
			failures = 0
		case failures < maxFailures:
			failures++
			continue
		default:
			r.Problems.Report(unreadable, "error", err)
			next = time.After(failedPause)
		}
		if failures == 0 {
			r.Problems.Clear(unreadable)
		}
		if err := r.Sessions.ReportAll(ctx, r.reconcile(ctx, worktrees)...); err != nil {
			return err
		}
	}
}
