package hub

import (
	"context"
	"fmt"
	"slices"
	"time"

	"deckd/actors/relay/wire"
)

const (
	commitBytes   = 4 << 20
	commitTimeout = 30 * time.Second
	// gatherFor lets batches share a commit. Nobody waits for that but a worker's cursor.
	gatherFor = 50 * time.Millisecond
)

type parcel struct {
	link  *link
	batch wire.Batch
	size  int
}

func (l *link) queue(ctx context.Context, batch wire.Batch, size int) error {
	if len(batch.Sessions)+len(batch.Alerts) == 0 && batch.Live == nil && batch.Through.N == 0 {
		return nil
	}
	select {
	case l.pending <- parcel{l, batch, size}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Serve stores what the links have taken, many workers' batches to a commit. One commit is under way while the next gathers.
func (h *Hub) Serve(ctx context.Context) error {
	var gathered []parcel
	var size int
	var due <-chan time.Time
	var committing chan struct{}
	for {
		pending := h.pending
		if size >= commitBytes {
			pending = nil // The links wait, and with them their workers.
		}
		ready := due
		if committing != nil {
			ready = nil
		}
		select {
		case p := <-pending:
			if gathered, size = append(gathered, p), size+p.size; due == nil {
				due = time.After(gatherFor)
			}
		case <-ready:
			committing = make(chan struct{})
			go h.commit(ctx, gathered, committing)
			gathered, size, due = nil, 0, nil
		case <-committing:
			committing = nil
		case <-ctx.Done():
			if committing != nil {
				<-committing
			}
			fail(gathered, ctx.Err())
			return nil
		}
	}
}

// commit ends the links whose batches it cannot store. Their workers then go on from the stored cursor.
func (h *Hub) commit(ctx context.Context, parcels []parcel, done chan<- struct{}) {
	defer close(done)
	parcels = slices.DeleteFunc(parcels, func(p parcel) bool { return p.link.failed.Load() })
	deliveries, events := make([]Delivery, len(parcels)), 0
	for i, p := range parcels {
		events += len(p.batch.Events)
		deliveries[i] = Delivery{p.link.worker.ID, p.batch}
	}
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	began := time.Now()
	err := h.Store.Deliver(ctx, deliveries)
	if h.Meter.Note(began, events, err); err != nil {
		fail(parcels, err)
		return
	}
	for _, p := range parcels {
		p.link.storedAlerts(len(p.batch.Alerts))
		if p.batch.Through.N > 0 {
			p.link.stored.Store(p.batch.Through.N)
		}
	}
}

func fail(parcels []parcel, why error) {
	for _, p := range parcels {
		p.link.failed.Store(true)
		p.link.end(fmt.Errorf("store what it has sent: %w", why))
	}
}
