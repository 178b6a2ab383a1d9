package lab

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
)

// Await repeats an operation until its result satisfies a condition, described by what.
func Await[In, Out any](l *Lab, what string, op ops.Op[In, Out], in In, condition func(Out) bool) (out Out) {
	l.T.Helper()
	l.Eventually(func() (err error) {
		if out, err = Try(l, op, in); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if !condition(out) {
			return fmt.Errorf("waiting for %s, but %s gives %s", what, op.Name, deck.ClipMiddle(fmt.Sprintf("%+v", out), 8<<10))
		}
		return nil
	})
	return out
}

// AwaitSession waits until a session satisfies a condition.
func (l *Lab) AwaitSession(id, what string, condition func(deck.SessionDetail) bool) deck.SessionDetail {
	l.T.Helper()
	return Await(l, what, ops.GetSession, ops.SessionRef{ID: id}, condition)
}

// AwaitState waits until a session is in a state.
func (l *Lab) AwaitState(id string, state deck.State) deck.SessionDetail {
	l.T.Helper()
	return l.AwaitSession(id, string(state), func(s deck.SessionDetail) bool { return s.State == state })
}

// AwaitDone waits until a session's turn has ended with a reply.
func (l *Lab) AwaitDone(id, reply string) deck.SessionDetail {
	l.T.Helper()
	return l.AwaitSession(id, "done with "+reply, func(s deck.SessionDetail) bool { return s.Activity == deck.Done && s.Reply == reply })
}

// AwaitRequest waits until exactly one request is open.
func (l *Lab) AwaitRequest() deck.Request {
	l.T.Helper()
	open := Await(l, "one request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 1 })
	return Call(l, ops.GetRequest, ops.RequestRef{ID: open[0].ID})
}

// AwaitStatus waits until a request has a status.
func (l *Lab) AwaitStatus(id string, status deck.RequestStatus) deck.Request {
	l.T.Helper()
	return Await(l, string(status), ops.GetRequest, ops.RequestRef{ID: id}, func(r deck.Request) bool { return r.Status == status })
}

// Timeline returns all of a session's events, in commit order.
func (h *Home) Timeline(ctx context.Context, id string) (events []deck.Event, err error) {
	page := ops.EventPage{SessionRef: ops.SessionRef{ID: id}, Limit: ops.MaxPage}
	for {
		older, err := client.Call(ctx, h.Client, ops.ListEvents, page)
		if events = append(older, events...); err != nil || len(older) < page.Limit {
			return events, err
		}
		page.Before = older[0].N
	}
}

// Events returns a session's events of one kind.
func (l *Lab) Events(id string, kind deck.Kind) []deck.Event {
	l.T.Helper()
	events, err := l.Timeline(l.T.Context(), id)
	l.Must(err)
	return slices.DeleteFunc(events, func(event deck.Event) bool { return event.Kind != kind })
}

// AwaitEvents waits until a session has at least count events of one kind.
func (l *Lab) AwaitEvents(id string, kind deck.Kind, count int) (events []deck.Event) {
	l.T.Helper()
	l.Eventually(func() (err error) {
		events, err = l.Timeline(l.T.Context(), id)
		events = slices.DeleteFunc(events, func(event deck.Event) bool { return event.Kind != kind })
		if err == nil && len(events) < count {
			err = fmt.Errorf("session %s has %d %s events, want %d", id, len(events), kind, count)
		}
		return err
	})
	return events
}

// Watcher is a stream client that remembers each version of each session.
type Watcher struct {
	mu      sync.Mutex
	board   client.Board
	history map[string][]deck.Session
}

// Watch follows the stream until the test ends. It returns after the snapshot.
func (l *Lab) Watch(options ops.StreamOptions) *Watcher {
	l.T.Helper()
	ctx := l.T.Context()
	stream, err := l.Client.Stream(ctx, options)
	l.Must(err)
	l.T.Cleanup(stream.Close)
	w := &Watcher{history: map[string][]deck.Session{}}
	l.Must(w.read(ctx, stream))
	go func() {
		for {
			if w.read(ctx, stream) != nil {
				return
			}
		}
	}()
	return w
}

func (w *Watcher) read(ctx context.Context, stream *client.Stream) error {
	message, err := stream.Next(ctx)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	err = w.board.Apply(message)
	if session, ok := w.board.Sessions[message.ID]; ok {
		w.history[message.ID] = append(w.history[message.ID], session)
	}
	return err
}

// History returns the session as it stood after each of its patches.
func (w *Watcher) History(id string) []deck.Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.history[id])
}

// Shows reports whether the client's board holds a request.
func (w *Watcher) Shows(request string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, ok := w.board.Requests[request]
	return ok
}

// AllBegun reports whether none of the sessions only stands in for an agent that is still starting.
func AllBegun(sessions []deck.Session) bool {
	return !slices.ContainsFunc(sessions, func(s deck.Session) bool { return deck.IsStartup(s.ID) })
}
