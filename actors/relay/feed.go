package relay

import (
	"context"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// A batch ends at these, so that the board is not held up behind a long past.
const (
	batchEvents   = 256
	batchSessions = 64
	batchBytes    = 1 << 20
)

// feed tells the hub what has changed, on one link.
type feed struct {
	*Relay
	lines *wire.Feed
	terms Terms
	wake  chan struct{}

	dirtyMu sync.Mutex
	dirty   map[string]struct{}
	tasks   taskFeed

	// shown has the open requests of each live session that the hub has been told of.
	shown map[string][]string

	handover handover
	accounts accounts
}

func newFeed(r *Relay, lines *wire.Feed, terms Terms) *feed {
	return &feed{Relay: r, lines: lines, terms: terms, wake: make(chan struct{}, 1), dirty: map[string]struct{}{}, shown: map[string][]string{}}
}

func (f *feed) stir(session string) {
	f.dirtyMu.Lock()
	f.dirty[session] = struct{}{}
	f.dirtyMu.Unlock()
	deck.Signal(f.wake)
}

func (f *feed) takeDirty() (sessions []string) {
	f.dirtyMu.Lock()
	defer f.dirtyMu.Unlock()
	for session := range f.dirty {
		if len(sessions) == batchSessions {
			deck.Signal(f.wake)
			break
		}
		delete(f.dirty, session)
		sessions = append(sessions, session)
	}
	return sessions
}

func (f *feed) run(ctx context.Context, after int64) error {
	if err := f.showBoard(ctx); err != nil {
		return err
	}
	heartbeat := time.NewTimer(0)
	defer heartbeat.Stop()
	for {
		select {
		case <-f.wake:
		case <-heartbeat.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		batch, err := f.next(ctx, after)
		if err == nil {
			batch.Tasks, err = f.taskNews(ctx)
		}
		if err == nil {
			err = f.send(batch)
		}
		if err != nil {
			return err
		}
		after = max(after, batch.Through.N)
		heartbeat.Reset(wire.Heartbeat)
	}
}

func (f *feed) send(batch wire.Batch) error {
	batch.Clock = time.Now()
	return f.lines.Write(batch)
}

// resume starts over if the cursor's event is not this store's, as after a restored backup. The hub knows a repeat by its id.
func (f *feed) resume(ctx context.Context, cursor wire.Cursor) (int64, error) {
	there, err := f.Store.EventsAfter(ctx, cursor.N-1, 1)
	if len(there) == 0 || there[0].N != cursor.N || there[0].ID != cursor.ID {
		return 0, err
	}
	return cursor.N, err
}

func (f *feed) showBoard(ctx context.Context) error {
	sessions, err := f.Sessions.List(ctx, false)
	if err != nil {
		return err
	}
	live := []string{}
	for part := range slices.Chunk(sessions, batchSessions) {
		var batch wire.Batch
		for _, session := range part {
			if _, err := f.show(ctx, &batch, session.ID); err != nil {
				return err
			}
			if _, shown := f.shown[session.ID]; shown {
				live = append(live, session.ID)
			}
		}
		if err := f.send(batch); err != nil {
			return err
		}
	}
	return f.send(wire.Batch{Live: &live})
}

// next holds the following events, and the present view of each session that they or a stir name.
func (f *feed) next(ctx context.Context, after int64) (batch wire.Batch, err error) {
	dirty := append(f.takeDirty(), f.addAlerts(&batch)...)
	events, err := f.Store.EventsAfter(ctx, after, batchEvents)
	if err != nil {
		return batch, err
	}
	shared := map[string]bool{}
	look := func(session string) bool {
		if _, looked := shared[session]; !looked && err == nil {
			shared[session], err = f.show(ctx, &batch, session)
		}
		return shared[session]
	}
	for _, session := range dirty {
		look(session)
	}
	size := 0
	for _, event := range events {
		if size > batchBytes || len(batch.Sessions) >= 2*batchSessions {
			break
		}
		if batch.Through = (wire.Cursor{N: event.N, ID: event.ID}); look(event.Session) {
			batch.Events, size = append(batch.Events, event), size+len(event.Data)
		}
	}
	if len(events) == batchEvents || len(events) > 0 && batch.Through.N != events[len(events)-1].N {
		deck.Signal(f.wake)
	}
	return batch, err
}

// show adds a session's view to a batch, if the hub may see it or has to be told that it no longer may.
func (f *feed) show(ctx context.Context, batch *wire.Batch, id string) (shared bool, err error) {
	session, err := f.Sessions.Get(ctx, id)
	removed := deck.CodeOf(err) == deck.NotFound
	if err != nil && !removed {
		return false, err
	}
	before, wasShown := f.shown[id]
	delete(f.shown, id)
	if removed || !f.terms.Shares(&session) {
		if wasShown || removed && f.terms.SharesAll() {
			batch.Sessions = append(batch.Sessions, wire.View{Session: deck.Session{ID: id}, Gone: true})
		}
		return removed && f.terms.SharesAll(), nil
	}
	view := wire.View{Session: session.Session, Open: session.OpenRequests}
	if !f.terms.SharesAll() { // The other session may be one that is not shared.
		view.Collision, view.CollidesWith, view.Collisions = "", "", 0
	}
	var open []string
	for _, request := range view.Open {
		open = append(open, request.ID)
	}
	if session.State != deck.Ended || !f.terms.SharesAll() { // Once it is removed, nothing else says that it was shared.
		f.shown[id] = open
	}
	for _, request := range before {
		if slices.Contains(open, request) {
			continue
		}
		if closed, err := f.Sessions.Request(ctx, request); err == nil { // The hub closes it without its outcome too.
			view.Closed = append(view.Closed, closed.Brief())
		}
	}
	batch.Sessions = append(batch.Sessions, view)
	return true, nil
}
