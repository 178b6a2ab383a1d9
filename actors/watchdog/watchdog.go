// Package watchdog marks the sessions that work but have long been silent, and restarts the hung ones among those that deckd started.
package watchdog

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/terminal"
)

const (
	// looksPerLimit is how often a working session is looked at within the shorter of the policy's times.
	looksPerLimit = 20
	// Restarts are forgiven once a terminal has gone this long without one.
	forgiveAfter = 24 * time.Hour
	// Commands that use more than this share of a core are at work.
	busyShare = 100
	who       = "watchdog"
)

// Options wire a Watchdog to the rest of deckd.
type Options struct {
	deck.WatchPolicy
	Board interface {
		Sessions() []deck.Session
		Session(id string) (deck.SessionDetail, bool)
	}
	Report  func(context.Context, ...deck.Report) error
	Audit   func(deck.AuditEntry)
	Windows func(context.Context) (map[string]terminal.Window, error)
	// Nudge makes a program that is alive draw its screen again, without any key.
	Nudge   func(deck.Pane)
	Restart func(ctx context.Context, command deck.Command, session, why string) error
	// CommandTime is the processor time of all that runs below a process.
	CommandTime func(pid int) time.Duration
}

// Watchdog has no timer running while no session works. It measures time by its own looks,
// so a sleep of the machine or of deckd counts for nothing.
type Watchdog struct {
	Options
	every    time.Duration
	wake     chan struct{}
	watched  map[string]*silence
	restarts map[string]restarts // by terminal
}

// silence is how long a working session has given no sign of each sort.
type silence struct {
	heardAt, drawnAt time.Time
	quiet, blank     time.Duration
	commandTime      time.Duration
	sampled          bool
	note             string
}

type restarts struct {
	count int
	last  time.Time
}

// New returns a Watchdog that watches nothing yet.
func New(options Options) *Watchdog {
	shortest := min(cmp.Or(options.StallAfter, options.RestartAfter), cmp.Or(options.RestartAfter, options.StallAfter))
	return &Watchdog{
		Options: options, every: max(shortest/looksPerLimit, time.Second), wake: make(chan struct{}, 1),
		watched: map[string]*silence{}, restarts: map[string]restarts{},
	}
}

// Observe is a session.Observer.
func (w *Watchdog) Observe(placement deck.Placement) {
	if placement.State == deck.Working {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

// Serve watches.
func (w *Watchdog) Serve(ctx context.Context) error {
	for {
		if err := w.Look(ctx); err != nil && ctx.Err() == nil {
			return err
		}
		if len(w.watched) == 0 {
			select {
			case <-w.wake:
			case <-ctx.Done():
			}
		}
		if !deck.Sleep(ctx, w.every) {
			return nil
		}
	}
}

// Look goes over the working sessions once, and takes one interval to have passed since it last did.
func (w *Watchdog) Look(ctx context.Context) error {
	before := w.watched
	w.watched = map[string]*silence{}
	var drawn map[int]time.Time
	for _, listed := range w.Board.Sessions() {
		session, _ := w.Board.Session(listed.ID)
		if session.State != deck.Working {
			continue
		}
		s := before[session.ID]
		if s == nil || !s.heardAt.Equal(lastHeard(session)) {
			w.watched[session.ID] = &silence{heardAt: lastHeard(session)}
			continue
		}
		w.watched[session.ID] = s
		s.quiet += w.every
		if w.restartable(session) {
			if drawn == nil {
				drawn = w.lastOutputs(ctx)
			}
			if at, known := drawn[session.Pane.PID]; known && at.Equal(s.drawnAt) {
				s.blank += w.every
			} else {
				s.drawnAt, s.blank = at, 0
			}
		}
		if err := w.judge(ctx, session, s); err != nil {
			return err
		}
	}
	return nil
}

func lastHeard(session deck.SessionDetail) (at time.Time) {
	for _, evidence := range session.Evidence {
		if evidence.Source.OfAgent() && evidence.At.After(at) {
			at = evidence.At
		}
	}
	return at
}

// restartable leaves out a session that a server runs: its turn may be well, whatever its terminal does.
func (w *Watchdog) restartable(session deck.SessionDetail) bool {
	return w.RestartAfter > 0 && session.Pane.Terminal != "" && !session.Seat.Respawns
}

// lastOutputs says, by its process, when each terminal last drew. What cannot be listed is not taken for hung.
func (w *Watchdog) lastOutputs(ctx context.Context) map[int]time.Time {
	windows, _ := w.Windows(ctx)
	drawn := map[int]time.Time{}
	for _, window := range windows {
		drawn[window.PID] = window.ActiveAt
	}
	return drawn
}

func (w *Watchdog) judge(ctx context.Context, session deck.SessionDetail, s *silence) error {
	past := w.restarts[session.Pane.Terminal]
	if time.Since(past.last) > forgiveAfter {
		past = restarts{}
	}
	patience := w.RestartAfter << past.count
	suspect := s.blank > 0 && s.blank >= patience/2
	if w.commandsWork(session, s, suspect || w.StallAfter > 0 && s.quiet >= w.StallAfter/2) {
		*s = silence{heardAt: s.heardAt}
		if session.Watchdog == deck.Stalled {
			return w.mark(ctx, session.ID, deck.NoFinding, "its command is at work")
		}
		return nil
	}
	note := ""
	switch hung := suspect && s.blank >= patience; {
	case hung && past.count < w.MaxRestarts:
		return w.restart(ctx, session, s, past.count+1)
	case hung:
		note = fmt.Sprintf("it hangs, and is left alone after %s; `deckctl kill` and `resume` start it anew", deck.Count(past.count, "restart"))
	case w.StallAfter > 0 && s.quiet >= w.StallAfter:
		note = "it has been silent for over " + span(w.StallAfter)
	}
	if suspect && s.blank < patience {
		w.Nudge(session.Pane) // A menu or a pager can keep a live agent from drawing.
	}
	if note == "" || note == s.note && session.Watchdog == deck.Stalled {
		return nil
	}
	s.note = note
	return w.mark(ctx, session.ID, deck.Stalled, note)
}

// commandsWork reports whether a running call's processes have used the processor since the last look.
func (w *Watchdog) commandsWork(session deck.SessionDetail, s *silence, wanted bool) bool {
	if !wanted || session.Tool == "" || session.PID == 0 {
		s.sampled = false
		return false
	}
	before, compared := s.commandTime, s.sampled
	s.commandTime, s.sampled = w.CommandTime(session.PID), true
	return compared && (s.commandTime-before).Abs() > w.every/busyShare // It falls when one of them ends.
}

func (w *Watchdog) restart(ctx context.Context, session deck.SessionDetail, s *silence, count int) error {
	w.restarts[session.Pane.Terminal] = restarts{count, time.Now()}
	why := fmt.Sprintf("it hung for %s; restart %d of %d", span(s.blank), count, w.MaxRestarts)
	*s = silence{heardAt: s.heardAt}
	err := w.Restart(ctx, deck.Command{By: deck.Principal{Name: who}}, session.ID, why)
	entry := deck.AuditEntry{ID: deck.NewID(time.Now()), At: time.Now().UTC(), Who: who, Action: "restartSession", Target: session.ID, Detail: why, Outcome: "ok"}
	if err != nil {
		entry.Outcome = err.Error()
	}
	w.Audit(entry)
	for _, listed := range w.Board.Sessions() {
		if next, _ := w.Board.Session(listed.ID); err == nil && next.Pane.Terminal == session.Pane.Terminal {
			return w.mark(ctx, next.ID, deck.Restarted, why+". Its turn was cut short, so send it a prompt to go on")
		}
	}
	return nil
}

func (w *Watchdog) mark(ctx context.Context, session string, finding deck.Finding, note string) error {
	return w.Report(ctx, deck.Report{ID: deck.NewID(time.Now()), Session: session, Events: []deck.Event{{Kind: deck.KindWatchdog, Finding: finding, Text: note}}})
}

func span(d time.Duration) string { return strings.Replace(d.String(), "m0s", "m", 1) }
