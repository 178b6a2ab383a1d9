package relay

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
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
		deck.Sleep(ctx, wait)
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
		deck.Sleep(ctx, farewellFor)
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
