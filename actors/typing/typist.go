// Package typing is the only writer to the agents' terminals. It reads the screen before every key:
// for prompts, Esc, Shift-Tab and the answers to dialogs that no hook reports.
package typing

import (
	"context"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
)

// Sessions is what typing needs of the sessions.
type Sessions interface {
	ReportAll(ctx context.Context, reports ...deck.Report) error
	Live(id string) (deck.SessionDetail, bool)
}

// Options wire a Typist to the rest of deckd.
type Options struct {
	Panes    deck.Panes
	Readers  map[string]deck.ScreenReader // by agent; complete before any session is known
	Sessions Sessions
	Problems *health.Problems
}

// Typist is safe for concurrent use.
type Typist struct {
	Options
	wake chan struct{}

	mu       sync.Mutex
	writing  map[deck.Pane]chan struct{}
	expected map[*expectation]struct{}
	posts    map[string]*post
	due      map[string]*post
}

// New returns a Typist that watches no session yet.
func New(options Options) *Typist {
	return &Typist{
		Options: options, wake: make(chan struct{}, 1),
		writing: map[deck.Pane]chan struct{}{}, expected: map[*expectation]struct{}{}, posts: map[string]*post{}, due: map[string]*post{},
	}
}

// Offer is what typing can do for an agent: nothing, unless deckd knows its screens.
func (t *Typist) Offer(agent string) deck.Offer {
	if reader := t.Readers[agent]; reader != nil {
		return reader.Offer()
	}
	return ""
}

// keyboard is one session's terminal, taken for a while.
type keyboard struct {
	*Typist
	session deck.SessionDetail
	reader  deck.ScreenReader
	release func()
}

// take waits until nothing else writes to the session's pane.
func (t *Typist) take(ctx context.Context, session deck.SessionDetail) (*keyboard, error) {
	reader := t.Readers[session.Agent]
	if reader == nil || !session.Pane.Host.Readable() {
		return nil, deck.Errorf(deck.Conflict, "session %s is in no terminal that deckd can read", session.ID)
	}
	// By its device, since a shell's session and the agent that runs in it name one pane differently.
	pane := deck.Pane{TTY: session.Pane.TTY}
	if pane.TTY == "" {
		pane = session.Pane
	}
	t.mu.Lock()
	for other := t.writing[pane]; other != nil; other = t.writing[pane] {
		t.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, deck.Errorf(deck.Unavailable, "deckd is still typing into that terminal")
		}
		t.mu.Lock()
	}
	defer t.mu.Unlock()
	released := make(chan struct{})
	t.writing[pane] = released
	return &keyboard{t, session, reader, sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.writing, pane)
		close(released)
	})}, nil
}

// view is one look at a terminal.
type view struct {
	deck.Sight
	scrolled bool
	err      error
}

func (k *keyboard) look(ctx context.Context) view {
	screen, err := k.Panes.Look(ctx, k.session.Pane, 0)
	if err != nil {
		return view{err: err}
	}
	return view{Sight: k.reader.Read(screen), scrolled: screen.Scrolled}
}

// blocked says why keys would not reach the input box, if they would not.
func (v view) blocked() string {
	switch {
	case v.err != nil:
		return v.err.Error()
	case v.scrolled:
		return "its terminal is in copy mode"
	case v.Dialog != nil:
		return "a dialog is open in its terminal"
	case v.Input == nil:
		return "its terminal shows no input box that deckd knows"
	}
	return ""
}

// await looks until the screen satisfies a condition, or patience or ctx runs out.
func (k *keyboard) await(ctx context.Context, patience time.Duration, done func(view) bool) (view, bool) {
	const firstPause, longestPause = 10 * time.Millisecond, 200 * time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		v := k.look(ctx)
		if ctx.Err() == nil && done(v) {
			return v, true
		}
		if time.Now().After(deadline) || !deck.Sleep(ctx, pause) {
			return v, false
		}
	}
}

func (k *keyboard) press(ctx context.Context, key deck.Key) error {
	return k.Panes.Press(ctx, k.session.Pane, key)
}

// report commits what the screen has shown.
func (k *keyboard) report(ctx context.Context, events ...deck.Event) error {
	if len(events) == 0 {
		return nil
	}
	for i := range events {
		events[i].Source = deck.FromTerminal
	}
	return k.Sessions.ReportAll(ctx, deck.Report{ID: deck.NewID(time.Now()), Agent: k.session.Agent, Session: k.session.ID, Events: events})
}

// rests reports whether the session, by all that is known now, is between turns and in the same pane.
func (k *keyboard) rests() bool {
	now, live := k.Sessions.Live(k.session.ID)
	return live && now.Pane == k.session.Pane && (now.State == deck.Idle || now.State == deck.Errored)
}
