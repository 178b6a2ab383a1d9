package terminal

import (
	"context"
	"errors"

	"deckd/actors/deck"
)

// Kill ends the agent in a session's terminal with all its processes, and closes the terminal. The conversation can be resumed.
func (t *Terminals) Kill(ctx context.Context, command deck.Command, session deck.SessionDetail) error {
	r, err := t.claim(ctx, session.ID)
	if err != nil {
		return err
	}
	defer t.release(r.ID)
	// A lost terminal's conversation may have been resumed by hand.
	if live, running := t.Sessions.Live(session.ID); running && r.Lost != "" && live.Pane.Terminal != r.ID {
		return deck.Errorf(deck.Conflict, "session %s has lost its terminal and goes on elsewhere; exit it there, or end its turn with `deckctl stop`", session.ID)
	}
	return t.close(ctx, command, r)
}

// close ends and forgets a terminal that the caller has claimed.
func (t *Terminals) close(ctx context.Context, command deck.Command, r *Record) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	if err := t.end(ctx, command, r, "killed by "+command.By.Name); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.forget(r)
}

// Discard is Kill for a session that may have no terminal, or a lost one.
func (t *Terminals) Discard(ctx context.Context, command deck.Command, session deck.SessionDetail) error {
	if err := t.lock(ctx); err != nil {
		return err
	}
	held := t.holding(session.ID) != nil
	if t.mu.Unlock(); !held {
		return nil
	}
	r, err := t.claim(ctx, session.ID)
	if err != nil {
		return err
	}
	defer t.release(r.ID)
	return t.close(ctx, command, r)
}

// Restart ends a session's agent with all its processes, and starts it again on its conversation.
func (t *Terminals) Restart(ctx context.Context, command deck.Command, session, why string) error {
	r, err := t.claim(ctx, session)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	t.mu.Lock()
	r.Lost = why // which it stays if deckd or the start fails
	err = t.Records.Save(r)
	t.mu.Unlock()
	if err = errors.Join(err, t.end(ctx, command, r, why)); err != nil {
		t.release(r.ID)
		return err
	}
	_, err = t.relaunch(ctx, r, Order{})
	return err
}

// claim marks a session's terminal busy.
func (t *Terminals) claim(ctx context.Context, session string) (*Record, error) {
	if err := t.lock(ctx); err != nil {
		return nil, err
	}
	defer t.mu.Unlock()
	if _, err := t.settle(ctx); err != nil {
		return nil, err
	}
	switch r := t.holding(session); {
	case r == nil:
		if _, running := t.Sessions.Live(session); !running {
			return nil, deck.Errorf(deck.Conflict, "session %s has ended", session)
		}
		return nil, deck.Errorf(deck.Conflict, "deckd did not start session %s, so it does not end it; exit it in its own terminal", session)
	case t.busy[r.ID]:
		return nil, deck.Errorf(deck.Conflict, "session %s is starting or ending just now", session)
	default:
		t.busy[r.ID] = true
		return r, nil
	}
}

func (t *Terminals) end(ctx context.Context, command deck.Command, claimed *Record, why string) error {
	t.mu.Lock()
	r := *claimed
	t.mu.Unlock()
	live, running := t.Sessions.Live(r.Session)
	ours := running && live.Pane.Terminal == r.ID
	if ours && live.Seat.Respawns {
		// Its turn runs in a server, which is never ended. A refusal means that there is no turn.
		_, _ = t.Sessions.Stop(ctx, command, r.Session)
	}
	windows, err := t.Host.List(ctx)
	if err != nil {
		return err
	}
	// Only a process that the host vouches for now: a stored number may be someone else's.
	if window, there := windows[r.Window]; there {
		var servers []int
		for _, p := range t.Placements.Live() {
			if p.Seat.Respawns {
				servers = append(servers, p.Seat.PID)
			}
		}
		t.Machine.Reap(ctx, window.PID, servers)
	}
	if err := t.Host.Close(ctx, r.Window); err != nil || !ours {
		return err
	}
	return t.Sessions.ReportAll(ctx, report(&r, r.Session, deck.Event{Kind: deck.KindEnd, Text: why, By: command.By.Name}))
}

// Retitle keeps a session's new name for the conversations that follow it in its terminal, if it has one.
func (t *Terminals) Retitle(ctx context.Context, session, title string) error {
	if err := t.lock(ctx); err != nil {
		return err
	}
	defer t.mu.Unlock()
	r := t.holding(session)
	if r == nil {
		return nil
	}
	r.Title = deck.Line(title, deck.NameLimit)
	return t.Records.Save(r)
}

// View opens a session's terminal for a page. Without size.Typing it takes no keys, and has the size that the terminal has.
func (t *Terminals) View(ctx context.Context, session deck.SessionDetail, size deck.TerminalSize) (View, deck.TerminalSize, error) {
	screen, err := t.Host.Look(ctx, session.Pane, 0)
	if err != nil {
		return nil, size, err
	}
	if !size.Typing || size.Columns == 0 || size.Rows == 0 {
		size.Columns, size.Rows = screen.Columns, screen.Rows
	}
	view, err := t.Host.View(ctx, session.Pane, fit(size))
	return fitted{view}, fit(size), err
}

type fitted struct{ View }

func (f fitted) Resize(size deck.TerminalSize) error { return f.View.Resize(fit(size)) }
