package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// minSkew is the least difference of clocks that is corrected. Below it, the link's own delay would be most of the figure.
const minSkew = 2 * time.Second

// link is one connection of a worker.
type link struct {
	*Hub
	worker  deck.Machine
	streams *yamux.Session
	feed    *wire.Feed
	end     context.CancelCauseFunc
	serial  int64
	failed  atomic.Bool // a batch was not stored, so no later one may be
	stored  atomic.Int64
	alerts  atomic.Int64  // how many are stored
	confirm chan struct{} // a receipt is due

	heard atomic.Pointer[reading]
}

// reading is the worker's clock, and the hub's when that arrived.
type reading struct{ theirs, ours time.Time }

func (l *link) clock() time.Time {
	last := l.heard.Load()
	return last.theirs.Add(time.Since(last.ours))
}

// Accept runs a worker's link until it or ctx ends.
func (h *Hub) Accept(ctx context.Context, conn io.ReadWriteCloser, device deck.Principal) {
	defer h.Problems.Contain("the link of " + device.Name)
	streams, err := wire.Split(conn, false)
	if err != nil {
		return
	}
	defer streams.Close()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	context.AfterFunc(ctx, func() { _ = streams.Close() })
	l := &link{Hub: h, streams: streams, confirm: make(chan struct{}, 1), end: end}
	if end(l.run(ctx, device)); !errors.Is(context.Cause(ctx), context.Canceled) {
		h.Log.Info("a worker's link has ended", "machine", device.Name, "error", context.Cause(ctx))
	}
}

func (l *link) run(ctx context.Context, device deck.Principal) error {
	opening, cancel := context.WithTimeout(ctx, wire.Patience)
	first, err := l.streams.AcceptStreamWithContext(opening)
	if cancel(); err != nil {
		return err
	}
	l.feed = wire.NewFeed(first)
	var hello wire.Hello
	if _, err := l.feed.Read(&hello); err != nil {
		return err
	}
	l.heard.Store(&reading{hello.Clock, time.Now()})
	cursor, err := l.admit(ctx, hello, device)
	if deck.CodeOf(err) == deck.Forbidden {
		if l.feed.Write(wire.Welcome{Refusal: err.Error()}) == nil {
			_, _ = l.feed.Read(new(wire.Batch)) // The worker closes first, so that it reads the reason.
		}
	}
	if err != nil {
		return err
	}
	defer l.leave()
	if err := l.feed.Write(wire.Welcome{Name: l.worker.Name, Hub: l.Own.Name, Chain: l.Chain(), Cursor: cursor}); err != nil {
		return err
	}
	var receipts sync.WaitGroup
	defer receipts.Wait()
	receipts.Go(func() { l.end(l.sendReceipts(ctx)) })
	receipts.Go(func() { l.takeFigures(ctx) })
	l.end(l.takeBatches(ctx))
	return nil
}

func (l *link) vet(hello wire.Hello, device deck.Principal) error {
	refuse := func(format string, args ...any) error { return deck.Errorf(deck.Forbidden, format, args...) }
	switch {
	case hello.Oldest > wire.Protocol:
		return refuse("its deckd %s is too old for this worker; update the hub", l.Own.Version)
	case hello.Protocol < wire.OldestProtocol:
		return refuse("this worker is too old for its deckd %s; update the worker", l.Own.Version)
	case !deck.ValidID(hello.Machine) || len(hello.Machine) > maxMachineID:
		return refuse("the machine's id is malformed")
	case slices.Contains(l.Chain(), hello.Machine):
		return refuse("that would be a relay loop: the hub is this deckd, or relays to it")
	case device.Name == deck.AnyMachine || device.Name == deck.AllMachines:
		return refuse("no machine can be named %s; use a token with another name", device.Name)
	case device.Name == l.Own.Name:
		return refuse("its own machine is named %s; use a token with another name", device.Name)
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	former := 0
	for id, known := range l.machines {
		if known.Name == device.Name {
			former++
		}
		switch {
		case id == hello.Machine && known.Device != device.Device && l.Admitted(known.Device):
			return refuse("this machine is known there as %s; use that token, or revoke it first", known.Name)
		case id != hello.Machine && known.Device == device.Device && known.Reachable:
			return refuse("another machine is connected with the token %s; each needs its own", device.Name)
		}
	}
	if l.machines[hello.Machine] == nil && former >= maxNamesakes {
		return refuse("%d machines have had the name %s; use a token with another name", former, device.Name)
	}
	return nil
}

const maxMachineID = 32

// maxNamesakes bounds the machines that have had one name, since the hub remembers each.
const maxNamesakes = 1000

// admit makes the link its machine's, in place of any other.
func (l *link) admit(ctx context.Context, hello wire.Hello, device deck.Principal) (cursor wire.Cursor, err error) {
	l.admitting.Lock()
	defer l.admitting.Unlock()
	if err := l.vet(hello, device); err != nil {
		return cursor, err
	}
	l.worker = deck.Machine{
		ID: hello.Machine, Name: device.Name, Device: device.Device, Reachable: true, LastSeen: time.Now().UTC(),
		Version: deck.Line(hello.Version, deck.NameLimit), Allow: deck.Scope(deck.Line(string(hello.Allow), deck.NameLimit)),
	}
	if skew := time.Until(hello.Clock); skew.Abs() > minSkew {
		l.worker.SkewMillis = skew.Round(time.Second).Milliseconds()
	}
	if err := l.succeed(ctx); err != nil {
		return cursor, err
	}
	record, err := l.Store.SaveMachine(ctx, l.worker)
	if err != nil {
		return cursor, fmt.Errorf("store the machine: %w", err)
	}
	l.serial = record.Links
	l.stored.Store(record.Cursor.N)
	if before := l.machine(l.worker.ID).link; before != nil {
		before.end(errSuperseded)
	}
	l.publish(News{State: &l.worker})
	return record.Cursor, nil
}

// succeed frees the token from a machine that had it before, as one that was installed anew.
func (l *link) succeed(ctx context.Context) error {
	var former []deck.Machine
	l.mu.RLock()
	for id, known := range l.machines {
		if id != l.worker.ID && known.Device == l.worker.Device {
			former = append(former, known.Machine)
		}
	}
	l.mu.RUnlock()
	for _, known := range former {
		known.Device = ""
		record, err := l.Store.SaveMachine(ctx, known)
		if err != nil {
			return err
		}
		news := News{Machine: known.ID, Serial: record.Links, State: &known}
		l.Hear("", news)
		l.tell(news)
	}
	return nil
}

func (l *link) leave() {
	away := l.worker
	away.Reachable, away.LastSeen = false, time.Now().UTC()
	if l.publish(News{State: &away}); !l.Admitted(away.Device) { // Its last batches may be stored after the revocation.
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = l.queue(ctx, wire.Batch{Live: &[]string{}}, 0) // It fails only as the hub stops.
	}
}

// sendReceipts looks every second, and writes if there is news or a heartbeat is due.
func (l *link) sendReceipts(ctx context.Context) error {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var last wire.Receipt
	for sent := (time.Time{}); ; {
		now := wire.Receipt{Stored: l.stored.Load(), Chain: l.Chain(), Watched: l.Board.Watched()}
		now.Alerts, now.AlertKinds, now.Clock = int(l.alerts.Load()), l.offeredAlerts(), time.Now()
		alerts := now.Alerts != last.Alerts || !slices.Equal(now.AlertKinds, last.AlertKinds)
		if alerts || now.Stored != last.Stored || now.Watched != last.Watched || !slices.Equal(now.Chain, last.Chain) || time.Since(sent) >= wire.Heartbeat {
			if err := l.feed.Write(now); err != nil {
				return err
			}
			last, sent = now, time.Now()
		}
		select {
		case <-ticker.C:
		case <-l.confirm:
		case <-ctx.Done():
			return nil
		}
	}
}
