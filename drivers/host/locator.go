package host

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/terminal"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

const (
	// An agent is announced a moment before it takes its terminal over, so it gets a few more looks, at doubling distances.
	firstPause, maxPauses = 100 * time.Millisecond, 7
	// maxFailures is how often a host that does not answer is asked about one process.
	maxFailures = 3
)

// Sessions is what a Locator needs of them.
type Sessions interface {
	watch.Reporter
	Live(id string) (deck.SessionDetail, bool)
}

// Locator finds the pane of each session that deckd did not start, once for each process that runs it.
type Locator struct {
	Placements *watch.Placements
	Sessions   Sessions
	Terminals  *terminal.Terminals
	Log        *slog.Logger
}

// search is for one process's pane. Until it is over, each change of its session's state gives it another try.
type search struct {
	pid, pauses, failures int
	over                  bool
}

// Serve runs until ctx ends.
func (l *Locator) Serve(ctx context.Context) error {
	searches, again := map[string]*search{}, watch.NewAgenda[string]()
	l.Placements.Replay()
	for {
		var due []string
		select {
		case <-ctx.Done():
			return nil
		case <-again.Ready():
			due = again.Take()
		case <-l.Placements.Wake():
			for id, placement := range l.Placements.Take() {
				if placement.Ended {
					delete(searches, id)
				} else if !searches[id].isOver(placement.Seat) {
					due = append(due, id)
				}
			}
		}
		for _, id := range due {
			session, live := l.Sessions.Live(id)
			if !live {
				continue
			}
			s := searches[id]
			if s == nil || s.pid != session.PID {
				s = &search{pid: session.PID}
				searches[id] = s
			}
			pane, early := l.locate(ctx, session.Seat, s)
			if early && s.pauses < maxPauses && !again.Has(id) {
				again.Add(id, firstPause<<s.pauses)
				s.pauses++
			}
			if err := l.report(ctx, session, pane); err != nil {
				return err
			}
		}
	}
}

func (s *search) isOver(seat deck.Seat) bool {
	return s != nil && s.over && s.pid == seat.PID && seat.Pane.Reader == 0
}

func (l *Locator) locate(ctx context.Context, seat deck.Seat, s *search) (pane deck.Pane, early bool) {
	if seat.Pane.Terminal != "" || seat.Pane.Listed() || seat.Pane.Reader == seat.PID && !seat.Respawns {
		return seat.Pane, false
	}
	tty := process.Controlling(seat.PID).TTY
	if s.over = s.over || seat.Respawns || tty == ""; s.over {
		return pane, false
	}
	if !process.Reads(seat.PID, tty) {
		return pane, true
	}
	if s.over = l.nested(seat.PID, tty); s.over {
		return pane, false
	}
	pane, err := l.inShell(ctx, seat.PID, tty)
	if err == nil && pane.Host == "" {
		pane, err = Find(ctx, seat.PID)
	}
	if err != nil {
		s.failures++
		l.Log.Info("could not find an agent's terminal", "pid", seat.PID, "error", err)
	}
	if pane.Host != "" {
		pane.Reader = seat.PID
	}
	s.over = pane.Host == "" && (err == nil || s.failures == maxFailures)
	return pane, false
}

// nested reports whether another agent runs this one as a tool, on its own terminal.
func (l *Locator) nested(pid int, tty string) bool {
	ancestors := process.Lineage(pid)
	for _, other := range l.Placements.Live() {
		// The program in one of deckd's terminals may be a shell, and is no agent then.
		seat := other.Seat
		if seat.PID != pid && other.Agent != shell && slices.Contains(ancestors, seat.PID) && process.Controlling(seat.PID).TTY == tty {
			return true
		}
	}
	return false
}

const shell = "shell"

// inShell finds an agent that was run by hand in one of deckd's terminals. Those that deckd started get their pane from it.
func (l *Locator) inShell(ctx context.Context, pid int, tty string) (pane deck.Pane, err error) {
	id := deck.Getenv(process.Environ(pid), deck.TerminalVariable)
	if id == "" {
		return pane, nil
	}
	terminals, err := l.Terminals.List(ctx, false)
	if !slices.ContainsFunc(terminals, func(t deck.Terminal) bool { return t.ID == id && t.Agent == shell }) {
		return pane, err
	}
	windows, err := l.Terminals.Host.List(ctx)
	for name, window := range windows {
		if window.TTY == tty {
			pane = l.Terminals.Host.Pane(name)
			pane.TTY = tty
		}
	}
	return pane, err
}

// report also takes away the pane of a process that the session has left.
func (l *Locator) report(ctx context.Context, before deck.SessionDetail, pane deck.Pane) error {
	if pane == before.Pane {
		return nil
	}
	if now, live := l.Sessions.Live(before.ID); !live || now.PID != before.PID || now.Pane != before.Pane {
		return nil // It has moved meanwhile, and comes round again.
	}
	if pane.Host == "" {
		pane.Host = deck.NoPane
	}
	return l.Sessions.ReportAll(ctx, watch.Report(before.Agent, before.ID, deck.Event{Kind: deck.KindFacts, Source: deck.FromTerminal, Seat: deck.Seat{Pane: pane}}))
}
