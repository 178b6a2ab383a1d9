// Package relay makes a deckd a worker: it keeps a link to its hub, feeds it what it shares, and takes its calls.
package relay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

const (
	firstRetry = 100 * time.Millisecond
	// lastRetry is short, since a hub that is back should have all its workers within ten seconds.
	lastRetry = 5 * time.Second
	// refusedRetry is for a hub that has said no, which only a person can change.
	refusedRetry = 30 * time.Second
	// farewellFor is how long a hub has to take the news that its worker leaves.
	farewellFor = 2 * time.Second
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

func (r *Relay) keepUp(ctx context.Context, wanted deck.NewRelay, tried func()) {
	defer tried()
	if wanted.URL == "" {
		tried()
		<-ctx.Done()
		return
	}
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, lastRetry) {
		began := time.Now()
		err := r.link(ctx, wanted, tried)
		r.lost(ctx, err)
		if tried(); time.Since(began) > wire.Heartbeat {
			pause = firstRetry
		}
		wait := pause/2 + rand.N(pause/2) //nolint:gosec // It only spreads the workers out.
		if refused(err) || errors.Is(err, errLeft) {
			wait = refusedRetry
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func refused(err error) bool {
	code := deck.CodeOf(err)
	return code == deck.Unauthorized || code == deck.Forbidden
}

func (r *Relay) lost(ctx context.Context, why error) {
	r.Watching(false)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status.Connected || r.status.Since.IsZero() {
		r.status.Since = time.Now().UTC()
	}
	text := deck.Line(why.Error(), 4*deck.SummaryLimit)
	if text != r.status.Error && ctx.Err() == nil && !errors.Is(why, errLeft) {
		r.Log.Warn("the hub is out of reach", "error", text)
	}
	r.status.Alerts = nil
	r.status.Connected, r.status.Refused, r.status.Error, r.feed, r.chain, r.leave = false, refused(why), text, nil, nil, nil
}

var errLeft = errors.New("this deckd has left its hub")

var errLoop = deck.Errorf(deck.Forbidden, "that would be a relay loop: the hub is this deckd, or relays to it")

// link runs one link to its end, and says why that came.
func (r *Relay) link(ctx context.Context, wanted deck.NewRelay, up func()) error {
	if err := r.Check(wanted); err != nil {
		return err
	}
	conn, err := r.Dial(ctx, wanted)
	if err != nil {
		return err
	}
	streams, err := wire.Split(conn, true)
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	var parts sync.WaitGroup
	defer parts.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	context.AfterFunc(ctx, func() { _ = streams.Close() })
	first, err := streams.Open()
	if err != nil {
		return err
	}
	lines := wire.NewFeed(first)
	welcome, err := r.greet(lines, wanted.Allow)
	if err != nil {
		return err
	}
	terms := Terms{wanted.RelayTerms, r.ProjectOf}
	f := newFeed(r, lines, terms)
	f.handover.ended, f.accounts.wake = ctx.Done(), make(chan struct{}, 1)
	after, err := f.resume(ctx, welcome.Cursor)
	if err != nil {
		return err
	}
	feeding, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.mu.Lock()
	r.leave = func() {
		stop(errLeft)
		select {
		case <-ctx.Done():
		case <-time.After(farewellFor):
		}
	}
	r.feed, r.chain, r.stored = f, welcome.Chain, after
	r.status = deck.RelayStatus{Connected: true, Since: time.Now().UTC(), Machine: deck.Line(welcome.Name, deck.NameLimit), Hub: deck.Line(welcome.Hub, deck.NameLimit)}
	hub := r.status.Hub
	r.mu.Unlock()
	up()

	parts.Go(func() { f.keepAccounts(ctx, streams.Open) })
	parts.Go(func() {
		err := f.run(feeding, after)
		if errors.Is(context.Cause(feeding), errLeft) { // The hub ends the link once it has read this.
			err = errors.Join(f.send(wire.Batch{Live: &[]string{}}), first.Close())
		}
		if err != nil {
			end(err)
		}
	})
	parts.Go(func() {
		for stream, err := streams.Accept(); err == nil; stream, err = streams.Accept() {
			select {
			case r.calls <- Call{stream, terms, hub, ctx.Done()}:
			case <-ctx.Done():
			}
		}
	})
	end(r.hear(lines, terms, welcome.Cursor.N))
	return cmp.Or(context.Cause(feeding), context.Cause(ctx))
}

func (r *Relay) greet(lines *wire.Feed, allow deck.Scope) (welcome wire.Welcome, err error) {
	err = lines.Write(wire.Hello{Protocol: wire.Protocol, Oldest: wire.OldestProtocol, Machine: r.Machine, Version: r.Version, Allow: allow, Clock: time.Now()})
	if err == nil {
		_, err = lines.Read(&welcome)
	}
	switch {
	case err != nil:
	case welcome.Refusal != "":
		err = deck.Errorf(deck.Forbidden, "the hub refuses: %s", welcome.Refusal)
	case slices.Contains(welcome.Chain, r.Machine):
		err = errLoop
	}
	return welcome, err
}

// hear takes receipts. One that repeats the first cursor says nothing, since that may be of another store.
func (r *Relay) hear(lines *wire.Feed, terms Terms, first int64) error {
	for {
		var receipt wire.Receipt
		if _, err := lines.Read(&receipt); err != nil {
			return err
		}
		if slices.Contains(receipt.Chain, r.Machine) { // Two links that began at once have not seen each other.
			return errLoop
		}
		r.hearOfAlerts(&receipt)
		r.Watching(receipt.Watched && terms.Allow.Includes(deck.ScopeAnswer))
		r.mu.Lock()
		if r.chain = receipt.Chain; receipt.Stored != first {
			r.stored = receipt.Stored
		}
		r.mu.Unlock()
	}
}
