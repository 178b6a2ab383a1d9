package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

var badRecord = deck.Problem{
	Code: "terminal_record", Warning: true,
	Message: "the record of a terminal could not be read, so it cannot be restored",
	Fix:     "the log names the file; update deckd, or delete it",
}

// Serve keeps the records in step with the host and the sessions.
func (t *Terminals) Serve(ctx context.Context) error {
	defer t.Host.Disconnect()
	var restoring sync.WaitGroup
	defer restoring.Wait()
	first, err := t.look(ctx)
	if first && t.AutoRestore {
		restoring.Go(func() {
			defer t.Problems.Contain("restoring terminals")
			t.restoreAtStart(ctx)
		})
	}
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-t.Placements.Wake():
			t.mu.Lock()
			err = t.follow(ctx)
			t.mu.Unlock()
		case <-t.Host.Changed():
			_, err = t.look(ctx)
		case <-t.released:
			_, err = t.look(ctx)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// look reports whether it was the first to work.
func (t *Terminals) look(ctx context.Context) (first bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.loaded {
		records, err := t.Records.Load()
		if err != nil {
			t.Problems.Report(badRecord, "error", err)
		}
		for _, r := range records {
			t.records[r.ID] = r
		}
	}
	windows, err := t.settle(ctx)
	if err != nil {
		return false, err
	}
	if first, t.loaded = !t.loaded, true; first {
		close(t.ready)
	}
	if windows != nil && len(windows) == 0 && len(t.busy) == 0 {
		t.Host.Retire(ctx)
	}
	return first, nil
}

// settle brings the records up to date, and returns the windows that it went by. A listing that fails changes nothing.
func (t *Terminals) settle(ctx context.Context) (map[string]Window, error) {
	if err := t.follow(ctx); err != nil {
		return nil, err
	}
	windows, err := t.Host.List(ctx)
	// A server that is dying still takes connections for a moment.
	for began := time.Now(); err != nil && ctx.Err() == nil && time.Since(began) < 2*time.Second; windows, err = t.Host.List(ctx) {
		time.Sleep(50 * time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("list the terminals: %w", err)
	}
	for _, r := range t.records {
		switch window, there := windows[r.Window]; {
		case t.busy[r.ID] || r.Lost != "":
		case !there:
			err = errors.Join(err, t.closed(ctx, r))
		case r.PID == 0:
			err = errors.Join(err, t.adopt(ctx, r, window))
		}
	}
	return windows, err
}

// closed forgets a terminal that a person has left, and keeps any other for restore.
func (t *Terminals) closed(ctx context.Context, r *Record) (err error) {
	const (
		bySignal, byCtrlC = 128, 130
		startingFor       = 30 * time.Second
	)
	exit, known := t.Host.Exit(r.Window)
	shell := t.Launchers[r.Agent] == (Plain{}) && len(r.Args) == 0 // Its status is that of its last command.
	switch {
	case !known:
		r.Lost, r.HostLost = "tmux or the machine went down", true
	case exit.Status == 0, exit.Status == byCtrlC, shell && exit.Status < bySignal:
	case exit.Status > bySignal:
		r.Lost = fmt.Sprint("killed by signal ", exit.Status-bySignal)
	default:
		// An agent's last words are all that explains a bad argument. The cause may stand at either end of them.
		if r.Lost = fmt.Sprint("exited with status ", exit.Status); time.Since(r.StartedAt) < startingFor {
			words := strings.TrimSuffix(r.Lost+": "+strings.Join(strings.Fields(exit.Screen), " "), ": ")
			r.Lost = deck.Line(deck.ClipMiddle(words, deck.SummaryLimit), deck.SummaryLimit)
		}
	}
	if err = t.vacate(ctx, r, cmp.Or(r.Lost, "exited")); r.Lost == "" {
		err = errors.Join(err, t.forget(r))
	} else {
		err = errors.Join(err, t.Records.Save(r))
	}
	return errors.Join(err, t.Host.Close(ctx, r.Window))
}

// vacate ends the session in a terminal that has closed. A turn that a server runs goes on without it.
func (t *Terminals) vacate(ctx context.Context, r *Record, why string) error {
	event := deck.Event{Kind: deck.KindEnd, Text: why}
	switch live, running := t.Sessions.Live(r.Session); {
	case !running || live.Pane.Terminal != r.ID:
		return nil
	case live.Seat.Respawns && (live.State == deck.Working || live.Requests > 0):
		event = deck.Event{Kind: deck.KindFacts, Seat: deck.Seat{Pane: deck.Pane{Host: deck.NoPane}}}
	}
	return t.Sessions.ReportAll(ctx, report(r, r.Session, event))
}

func (t *Terminals) forget(r *Record) error {
	delete(t.records, r.ID)
	return t.Records.Delete(r.ID)
}
