// Package relay makes a deckd a worker: it keeps a link to its hub, feeds it what it shares, and takes its calls.
package relay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// Settings keeps the choice of `deckctl relay set`. The zero value is no hub.
type Settings interface {
	Load() (deck.NewRelay, error)
	Save(deck.NewRelay) error
}

// Store is what a worker reads of its own events.
type Store interface {
	// EventsAfter returns the next events in commit order.
	EventsAfter(ctx context.Context, n int64, limit int) ([]wire.Event, error)
	LastEventNumber(ctx context.Context) (int64, error)
}

// Sessions are this machine's own.
type Sessions interface {
	List(ctx context.Context, all bool) ([]deck.Session, error)
	Get(ctx context.Context, id string) (deck.SessionDetail, error)
	Request(ctx context.Context, id string) (deck.Request, error)
}

// Options wire a Relay to the rest of deckd.
type Options struct {
	Settings Settings
	Store    Store
	Sessions Sessions
	Log      *slog.Logger
	// Machine is this one's random id.
	Machine, Version string
	// Check says why deckd would not dial a hub so, and Dial does. A deck.Error is the hub's own refusal.
	Check func(deck.NewRelay) error
	Dial  func(context.Context, deck.NewRelay) (io.ReadWriteCloser, error)
	// ProjectOf turns a folder into the path of its repository's main checkout.
	ProjectOf func(dir string) string
	// Needing, if set, lists the tasks that have something for a person.
	Needing func(context.Context) ([]deck.Task, error)
	// Watching is told whether a person who can answer is looking at the hub.
	Watching func(bool)
	// Figures, if any, are set before Serve.
	Figures Figures
}

// Relay is safe for concurrent use.
type Relay struct {
	Options
	calls chan Call

	setting sync.Mutex

	mu     sync.Mutex
	wanted deck.NewRelay
	status deck.RelayStatus
	stored int64
	chain  []string
	drop   context.CancelFunc // ends the link or the wait for the next
	tried  chan struct{}      // closed once the wanted hub has answered or failed to
	feed   *feed
	leave  func() // takes this machine's sessions off the hub's board, and ends the link
}

// Call is a connection on which the hub makes a call, under the terms of its link.
type Call struct {
	net.Conn
	Terms Terms
	// Hub is its name, and Ended closes with the link.
	Hub   string
	Ended <-chan struct{}
}

// Open loads the settings. One that cannot be read leaves deckd without a hub, and shows in the status.
func Open(options Options) *Relay {
	r := &Relay{Options: options, calls: make(chan Call), drop: func() {}, tried: make(chan struct{})}
	var err error
	if r.wanted, err = r.Settings.Load(); err != nil {
		r.status.Error = err.Error()
	}
	return r
}

// Calls yields the hub's connections, for the API to serve.
func (r *Relay) Calls() <-chan Call { return r.calls }

// Chain is this machine's id, followed by those of the hubs above it.
func (r *Relay) Chain() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]string{r.Machine}, r.chain...)
}

// Status says how the link stands.
func (r *Relay) Status(ctx context.Context) (deck.RelayStatus, error) {
	last, err := r.Store.LastEventNumber(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	status := r.status
	if status.RelayTerms, status.Set = r.wanted.RelayTerms, r.wanted.URL != ""; status.Set {
		status.Behind = max(0, last-r.stored)
	}
	return status, err
}

// Set chooses the hub, or with the zero value none, and returns once it has been tried. If that refuses, the earlier choice stands.
func (r *Relay) Set(ctx context.Context, wanted deck.NewRelay) (deck.RelayStatus, error) {
	r.setting.Lock()
	defer r.setting.Unlock()
	if wanted.URL != "" {
		wanted.Allow = cmp.Or(wanted.Allow, deck.ScopeAnswer)
		if err := cmp.Or(r.Check(wanted), checkTerms(&wanted.RelayTerms)); err != nil {
			return deck.RelayStatus{}, err
		}
	}
	earlier := r.turnTo(ctx, wanted)
	status, err := r.Status(context.WithoutCancel(ctx))
	if err == nil && status.Refused {
		err = deck.Errorf(deck.Conflict, "%s; nothing was changed", status.Error)
	}
	if err == nil {
		err = r.Settings.Save(wanted)
	}
	if err != nil {
		r.turnTo(ctx, earlier)
	}
	return status, err
}

func (r *Relay) turnTo(ctx context.Context, wanted deck.NewRelay) (earlier deck.NewRelay) {
	r.mu.Lock()
	earlier, leave := r.wanted, r.leave
	r.mu.Unlock()
	if leave != nil && earlier.URL != wanted.URL {
		leave()
	}
	tried := make(chan struct{})
	r.mu.Lock()
	r.wanted, r.tried, r.status.Refused, r.status.Error = wanted, tried, false, ""
	r.drop()
	r.mu.Unlock()
	select {
	case <-tried:
	case <-ctx.Done():
	}
	return earlier
}

// Stir takes the news that a session may have changed. It never blocks.
func (r *Relay) Stir(place deck.Placement) {
	r.mu.Lock()
	feed := r.feed
	r.mu.Unlock()
	if feed != nil {
		feed.stir(place.Session)
	}
}

// Serve keeps the link up. Without a hub it does nothing.
func (r *Relay) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		setting, drop := context.WithCancel(ctx)
		r.mu.Lock()
		wanted, tried := r.wanted, r.tried
		r.drop, r.tried, r.stored = drop, make(chan struct{}), 0
		if r.status.Since != (time.Time{}) || wanted.URL != "" {
			r.status = deck.RelayStatus{}
		}
		r.mu.Unlock()
		r.keepUp(setting, wanted, sync.OnceFunc(func() { close(tried) }))
		drop()
	}
	return nil
}

var errLeft = errors.New("this deckd has left its hub")

var errLoop = deck.Errorf(deck.Forbidden, "that would be a relay loop: the hub is this deckd, or relays to it")
