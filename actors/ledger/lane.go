package ledger

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

var storeFailed = deck.Problem{
	Code: "history_store", Message: "usage and history cannot be stored",
	Fix: "the log has the cause; check the free disk space, or the database",
}

// lane makes one pass over the archives, a round at a time. Callers that ask during a round share the next.
type lane struct {
	*Ledger
	pass  deck.Pass
	wake  chan struct{}
	swept chan struct{} // closed after the first round

	// Only serve touches these.
	stamps map[Key]int64     // of each transcript as it was read
	recent map[Key]*Bookmark // of those read since the last full round, which spares a live session's next read the store

	done, total atomic.Int64 // bytes of the round in progress
	running     atomic.Bool
	unreadable  atomic.Int64
	commits     atomic.Int64

	mu   sync.Mutex
	next *round
}

// round reads everything, or only the transcripts of some live sessions.
type round struct {
	everything bool
	sessions   map[string]deck.Placement
	finished   chan struct{}
	err        error
}

func everything(r *round) { r.everything = true }

func only(sessions ...deck.Placement) func(*round) {
	return func(r *round) {
		for _, placement := range sessions {
			r.sessions[placement.Session] = placement
		}
	}
}

func (r *round) wait(ctx context.Context) error {
	select {
	case <-r.finished:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func newLane(l *Ledger, pass deck.Pass) *lane {
	return &lane{Ledger: l, pass: pass, recent: map[Key]*Bookmark{}, wake: make(chan struct{}, 1), swept: make(chan struct{})}
}

// request adds to the next round.
func (n *lane) request(add func(*round)) *round {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.next == nil {
		n.next = &round{sessions: map[string]deck.Placement{}, finished: make(chan struct{})}
	}
	add(n.next)
	deck.Signal(n.wake)
	return n.next
}

func (n *lane) take() (next *round) {
	n.mu.Lock()
	defer n.mu.Unlock()
	next, n.next = n.next, nil
	return next
}

func (n *lane) progress() deck.Progress {
	if !n.running.Load() {
		return deck.Progress{}
	}
	total := n.total.Load()
	return deck.Progress{Running: true, Done: min(n.done.Load(), total), Total: total}
}

func (n *lane) serve(ctx context.Context, firstSweep time.Duration) (err error) {
	clear(n.recent)
	if n.stamps, err = n.Store.Stamps(ctx, n.pass); err != nil {
		return n.fail(ctx, err)
	}
	sweep := time.NewTimer(firstSweep)
	defer sweep.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-sweep.C:
			n.request(everything)
		case <-n.wake:
		}
		if next := n.take(); next != nil {
			if err := n.run(ctx, next); err != nil {
				return n.fail(ctx, err)
			}
			if next.everything {
				sweep.Reset(sweepEvery)
			}
		}
	}
}

func (n *lane) run(ctx context.Context, r *round) error {
	r.err = unavailable // until it has worked, which a panic would prevent
	defer close(r.finished)
	defer n.running.Store(false)
	defer n.work.Add(1)
	if err := n.sweep(ctx, r); err != nil {
		return err
	}
	if r.err = nil; r.everything {
		n.markSwept()
		n.Problems.Clear(storeFailed)
	}
	return nil
}

func (n *lane) markSwept() {
	select {
	case <-n.swept:
	default:
		close(n.swept)
	}
}

var unavailable = deck.Errorf(deck.Unavailable, "deckd could not store what the agents have written; run `deckctl doctor`")

// fail tells those who wait, since the lane's restart may fail as well.
func (n *lane) fail(ctx context.Context, err error) error {
	select {
	case <-ctx.Done(): // deckd is stopping, which is the error's cause.
		return nil
	default:
	}
	n.Problems.Report(storeFailed, "error", err)
	n.markSwept()
	if waiting := n.take(); waiting != nil {
		waiting.err = unavailable
		close(waiting.finished)
	}
	return err
}
