// Package ledger takes usage and conversations from the agents' own stores, and answers reports and searches.
//
// Two lanes read the same transcripts, each with its own bookmarks: one counts responses, which needs few lines
// and so is done first, and one indexes text. Both merge on the agents' ids, so reading something twice changes nothing.
package ledger

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
)

// sweepEvery catches what no live session points to, long before an agent prunes it.
const sweepEvery = 10 * time.Minute

// Options wire a Ledger to the rest of deckd.
type Options struct {
	Store    Store
	Archives map[string]deck.Archive // by agent; complete before the services start
	Prices   deck.Pricer
	Problems *health.Problems
	// ProjectOf turns a folder into its project's path.
	ProjectOf func(dir string) string
	// Bulk is called before a long read, and what it returns afterwards.
	Bulk func(deck.Pass) (done func())
	// Report tells live sessions what they have spent.
	Report func(ctx context.Context, reports ...deck.Report) error
	// These are set before the services start, and the last two only together.
	Machine string
	Relayed RelayedStore
	Workers Workers
}

// Ledger is safe for concurrent use. Its services are CountUsage, IndexText and FollowLive.
type Ledger struct {
	Options
	usage, text *lane
	live        *live
	observers   []func(sessions []string)
	indexed     []func(sessions []string)
	work        atomic.Int64
	// textAfter is one more than the usage lane's commits when CatchUp last had the text lane follow.
	textAfter atomic.Int64
}

// New returns a Ledger that has read nothing yet.
func New(options Options) *Ledger {
	l := &Ledger{Options: options, live: newLive()}
	l.usage, l.text = newLane(l, deck.UsagePass), newLane(l, deck.TextPass)
	return l
}

// Observe adds an observer, which hears after each commit whose usage changed. It must not block, and comes before the services start.
func (l *Ledger) Observe(observer func(sessions []string)) {
	l.observers = append(l.observers, observer)
}

// Work is a count that stands still only while the ledger is idle.
func (l *Ledger) Work() int64 { return l.work.Load() }

// CountUsage runs the lane that counts responses.
func (l *Ledger) CountUsage(ctx context.Context) error {
	if err := l.reprice(ctx); err != nil {
		return l.usage.fail(ctx, err)
	}
	return l.usage.serve(ctx, 0)
}

// IndexText runs the lane that indexes conversations.
func (l *Ledger) IndexText(ctx context.Context) error {
	// Whoever has started deckd to see a total gets it before this lane takes the cores.
	const headStart = 300 * time.Millisecond
	select {
	case <-l.usage.swept:
	case <-ctx.Done():
		return nil
	}
	return l.text.serve(ctx, headStart)
}

// commit stores what a pass has found, whole or not at all.
func (l *Ledger) commit(ctx context.Context, pass deck.Pass, batches []*batch, bookmarks []*Bookmark) error {
	var changed, read []string
	err := l.Store.Update(ctx, func(tx Tx) error {
		conversations, err := l.merge(tx, batches)
		switch {
		case err != nil:
		case pass == deck.UsagePass:
			changed, err = l.count(tx, batches, conversations)
		default:
			err = index(tx, batches, conversations)
			for _, c := range conversations {
				read = append(read, c.ID)
			}
		}
		if err == nil {
			err = tx.SaveConversations(slices.Collect(maps.Values(conversations)))
		}
		if err == nil {
			err = tx.SaveBookmarks(pass, bookmarks)
		}
		return err
	})
	if err == nil && len(read) > 0 {
		for _, observer := range l.indexed {
			observer(read)
		}
	}
	if err == nil && len(changed) > 0 {
		l.live.spent(changed)
		for _, observer := range l.observers {
			observer(changed)
		}
	}
	return err
}

// Status describes the index, if asked once it holds all that the agents have written.
func (l *Ledger) Status(ctx context.Context, wait bool) (status deck.IndexStatus, err error) {
	if wait {
		if err := l.catchUp(ctx, l.usage, l.text); err != nil {
			return status, err
		}
	}
	status.Usage, status.Text = l.usage.progress(), l.text.progress()
	faults := &status.Faults
	faults.Unreadable = int(max(l.usage.unreadable.Load(), l.text.unreadable.Load()))
	if status.Conversations, err = l.Store.CountConversations(ctx); err != nil {
		return status, err
	}
	var found []deck.Faults
	status.Transcripts, found, err = l.Store.Faults(ctx, deck.TextPass)
	for _, f := range found {
		faults.Torn += f.Torn
		faults.Malformed += f.Malformed
		faults.Unknown += f.Unknown
		faults.Oversized += f.Oversized
		faults.InvalidText += f.InvalidText
		faults.Rewritten += f.Rewritten
	}
	return status, err
}

// catchUp returns once the lanes have read all that was written before the call.
func (l *Ledger) catchUp(ctx context.Context, lanes ...*lane) error {
	var rounds []*round
	for _, lane := range lanes {
		rounds = append(rounds, lane.request(everything))
	}
	for _, round := range rounds {
		if err := round.wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
