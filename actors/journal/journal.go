// Package journal is the store's one writer. It numbers events, commits them in groups,
// and runs each entry's effects only after its commit.
package journal

import (
	"context"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/session/fold"
)

const (
	// spacing lets entries gather under load. A lone entry commits at once.
	spacing      = time.Millisecond
	writeTimeout = 10 * time.Second
	maxBackoff   = 2 * time.Second
)

var storeFailing = deck.Problem{
	Code:    "store_failing",
	Message: "the store refuses writes; hooks are spooling meanwhile",
	Fix:     "free disk space or restore the database; the log has the error",
}

// Entry is what one command or report changed.
type Entry struct {
	Events   []deck.Event
	Requests []deck.Request
	Moments  []deck.Moment
	Audit    []deck.AuditEntry
	// State is the session after the events, or nil if it did not change.
	State *fold.State
	// Irreplaceable means that replaying the events would not give State, so it must commit with them.
	Irreplaceable bool
	// Committed runs on the journal's goroutine, in order, and must not block.
	Committed func()
}

// Batch is one transaction.
type Batch struct {
	Events    []deck.Event
	Requests  []deck.Request
	Moments   []deck.Moment
	Audit     []deck.AuditEntry
	Snapshots []Snapshot
	// ReplayFrom is the first event that a snapshot may lack. It is set whenever there are snapshots.
	ReplayFrom int64
}

// Store writes batches. Writing the same batch twice must equal writing it once.
type Store interface {
	Write(ctx context.Context, batch *Batch) error
}

// Journal queues entries for its Serve. Those who append bound the queue by waiting for their commits.
type Journal struct {
	Meter health.Meter

	store    Store
	problems *health.Problems
	wake     chan struct{}

	mu    sync.Mutex
	queue []Entry

	// The rest belongs to Serve, and survives its restarts.
	next      int64
	snapshots snapshots
	batch     *Batch
	entries   []Entry
}

// New returns a journal whose first event will follow number last.
func New(store Store, last int64, problems *health.Problems) *Journal {
	return &Journal{store: store, problems: problems, wake: make(chan struct{}, 1), next: last + 1, snapshots: newSnapshots()}
}

// Append queues an entry. It never blocks.
func (j *Journal) Append(entry Entry) {
	j.mu.Lock()
	j.queue = append(j.queue, entry)
	j.mu.Unlock()
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// Audit commits one audit entry.
func (j *Journal) Audit(ctx context.Context, entry deck.AuditEntry) error {
	committed := make(chan struct{})
	j.Append(Entry{Audit: []deck.AuditEntry{entry}, Committed: func() { close(committed) }})
	select {
	case <-committed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Serve commits until ctx ends, and then once more with every snapshot, so that the next start replays nothing.
func (j *Journal) Serve(ctx context.Context) error {
	due := time.NewTimer(0)
	defer due.Stop()
	for ctx.Err() == nil {
		select {
		case <-j.wake:
		case <-due.C:
		case <-ctx.Done():
		}
		began := time.Now()
		count, err := j.commit(ctx, 0)
		if err != nil {
			return err
		}
		if at, ok := j.snapshots.nextDue(); ok {
			due.Reset(time.Until(at))
		}
		if count > 1 {
			time.Sleep(spacing - time.Since(began))
		}
	}
	for {
		if _, err := j.commit(ctx, snapshotDelay); err != nil {
			return err
		}
		if _, more := j.snapshots.nextDue(); !more {
			return nil
		}
	}
}

// commit writes what is queued, with snapshots that are due within a time.
func (j *Journal) commit(ctx context.Context, within time.Duration) (entries int, err error) {
	if j.batch == nil {
		j.gather(time.Now(), within)
	}
	if b := j.batch; len(b.Events)+len(b.Requests)+len(b.Moments)+len(b.Audit)+len(b.Snapshots) > 0 {
		if err := j.write(ctx); err != nil {
			return 0, err
		}
	}
	entries = len(j.entries)
	for len(j.entries) > 0 {
		committed := j.entries[0].Committed
		j.entries = j.entries[1:] // First, so that a panic does not run it twice.
		committed()
	}
	j.batch, j.entries = nil, nil
	return entries, nil
}

func (j *Journal) gather(now time.Time, within time.Duration) {
	j.mu.Lock()
	j.entries, j.queue = j.queue, nil
	j.mu.Unlock()

	j.batch = &Batch{Events: make([]deck.Event, 0, len(j.entries))}
	for _, entry := range j.entries {
		first := j.next
		for _, event := range entry.Events {
			event.N = j.next
			j.next++
			j.batch.Events = append(j.batch.Events, event)
		}
		j.batch.Requests = append(j.batch.Requests, entry.Requests...)
		j.batch.Moments = append(j.batch.Moments, entry.Moments...)
		j.batch.Audit = append(j.batch.Audit, entry.Audit...)
		if entry.State != nil {
			j.snapshots.changed(Snapshot{State: entry.State, First: first, Through: j.next - 1}, entry.Irreplaceable, now)
		}
	}
	j.batch.Snapshots, j.batch.ReplayFrom = j.snapshots.take(now.Add(within), j.next)
}

// write tries until the store takes the batch: actors have moved on from it, so it cannot be dropped.
func (j *Journal) write(ctx context.Context) error {
	for backoff := time.Duration(0); ; {
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		began := time.Now()
		err := j.store.Write(attempt, j.batch)
		j.Meter.Note(began, len(j.batch.Events), err)
		cancel()
		if err == nil {
			if backoff > 0 {
				j.problems.Clear(storeFailing)
			}
			return nil
		}
		j.problems.Report(storeFailing, "error", err)
		backoff = min(2*backoff+10*time.Millisecond, maxBackoff)
		if !deck.Sleep(ctx, backoff) {
			return err
		}
	}
}
