// Package terminal runs agents in terminals that outlive deckd, follows them from one conversation to the next,
// and brings them back after a crash.
package terminal

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"deckd/actors/deck"
	"deckd/actors/health"
)

// Options wire Terminals to the rest of deckd.
type Options struct {
	Host       Host
	Records    Records
	Sessions   Sessions
	Placements deck.Placements
	Machine    Machine
	Past       Past
	Launchers  map[string]deck.Launcher // by agent; complete before Serve
	Problems   *health.Problems
	// Vacate frees a conversation that deckd holds in another way, or says why it cannot. It may be nil.
	Vacate func(ctx context.Context, session string) error
	// Unlisted keeps a folder from those that are offered. It may be nil.
	Unlisted func(dir string) bool
	// Env is for an agent whose caller sends none.
	Env []string
	// AutoRestore brings back, at deckd's start, the terminals that went down with their host.
	AutoRestore bool
}

// Terminals is safe for concurrent use.
type Terminals struct {
	Options
	starts   singleflight.Group
	released chan struct{} // what happened to a busy terminal is yet to be looked at
	ready    chan struct{} // closed once the records have been checked against the host

	// mu is held across calls to the host and the sessions, but never while an agent starts or ends.
	mu      sync.Mutex
	records map[string]*Record
	busy    map[string]bool // terminals that are starting or ending, and sessions that are being resumed
	loaded  bool
}

// New returns Terminals that know none yet.
func New(options Options) *Terminals {
	return &Terminals{Options: options, ready: make(chan struct{}), released: make(chan struct{}, 1), records: map[string]*Record{}, busy: map[string]bool{}}
}

// lock waits for the first look at the host, and takes mu.
func (t *Terminals) lock(ctx context.Context) error {
	select {
	case <-t.ready:
		t.mu.Lock()
		return nil
	case <-ctx.Done():
		return deck.Errorf(deck.Unavailable, "deckd cannot reach its terminals; run `deckctl doctor`")
	}
}

// List returns the terminals, lost ones too or only those, in the order in which they were opened.
func (t *Terminals) List(ctx context.Context, onlyLost bool) ([]deck.Terminal, error) {
	if err := t.lock(ctx); err != nil {
		return nil, err
	}
	defer t.mu.Unlock()
	var windows map[string]Window
	var err error
	if !onlyLost { // Serve hears of a loss at once, so that case can be quick.
		windows, err = t.settle(ctx)
	}
	terminals := []deck.Terminal{}
	for _, r := range t.sorted() {
		if terminal := r.Terminal; r.Lost != "" || !onlyLost {
			terminal.Attached = windows[r.Window].Attached
			terminals = append(terminals, terminal)
		}
	}
	return terminals, err
}

// ResumeCommand is the agent's own command for going on with a session, if it has one.
func (t *Terminals) ResumeCommand(agent, session string) []string {
	if launcher := t.Launchers[agent]; launcher != nil && !deck.IsStartup(session) {
		return launcher.ResumeCommand(session)
	}
	return nil
}

func (t *Terminals) sorted() []*Record {
	return slices.SortedFunc(maps.Values(t.records), func(a, b *Record) int {
		return cmp.Or(a.OpenedAt.Compare(b.OpenedAt), strings.Compare(a.ID, b.ID))
	})
}

// holding returns the terminal whose latest conversation a session is. Of several, it is the one that the session shows in, or else one that runs.
func (t *Terminals) holding(session string) (held *Record) {
	live, _ := t.Sessions.Live(session)
	for _, r := range t.records {
		switch {
		case r.Session != session:
		case r.ID == live.Pane.Terminal:
			return r
		case held == nil || held.Lost != "":
			held = r
		}
	}
	return held
}

// supersede forgets the lost terminals whose conversation now goes on in r, so that restore does not start it a second time.
func (t *Terminals) supersede(r *Record) (err error) {
	for _, other := range t.records {
		if other.ID != r.ID && other.Session == r.Session && other.Lost != "" && !t.busy[other.ID] {
			err = errors.Join(err, t.forget(other))
		}
	}
	return err
}

func (t *Terminals) pane(r *Record) deck.Pane {
	pane := t.Host.Pane(r.Window)
	pane.Terminal, pane.PID, pane.TTY = r.ID, r.PID, r.TTY
	return pane
}

func report(r *Record, session string, events ...deck.Event) deck.Report {
	for i := range events {
		events[i].Source = deck.FromTerminal
	}
	return deck.Report{ID: deck.NewID(time.Now()), Agent: r.Agent, Session: session, Events: events}
}

// seat gives the events that put a session into its terminal.
func (t *Terminals) seat(r *Record) []deck.Event {
	events := []deck.Event{{Kind: deck.KindFacts, Seat: deck.Seat{Pane: t.pane(r), SeatedAt: r.OpenedAt}}}
	if r.Title != "" {
		events = append(events, deck.Event{Kind: deck.KindRename, Text: r.Title})
	}
	return events
}
