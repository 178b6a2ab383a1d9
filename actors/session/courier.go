package session

import (
	"context"
	"errors"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

const (
	sendTimeout = 30 * time.Second
	// An agent that has a route but cannot take a message yet is tried again at doubling distances.
	firstRetry, lastRetry = 50 * time.Millisecond, time.Second
)

// couriers tracks the sessions that have a message due. Each gets one goroutine, so a slow agent delays only itself.
type couriers struct {
	wake chan struct{}

	mu      *sync.Mutex
	wanted  map[string]bool
	running map[string]bool
	pauses  map[string]time.Duration // of the sessions that are waiting to be tried again
}

func newCouriers() couriers {
	return couriers{make(chan struct{}, 1), new(sync.Mutex), map[string]bool{}, map[string]bool{}, map[string]time.Duration{}}
}

func (c couriers) summon(id string) {
	c.mu.Lock()
	c.wanted[id] = true
	c.mu.Unlock()
	c.signal()
}

func (c couriers) signal() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// busy reports whether a delivery is under way that has not been put off for long.
func (c couriers) busy(id string) bool {
	const brief = 8 * firstRetry
	c.mu.Lock()
	defer c.mu.Unlock()
	return (c.wanted[id] || c.running[id]) && c.pauses[id] <= brief
}

// pause returns how long to wait before the next try, and forgets earlier tries unless this one was put off.
func (c couriers) pause(id string, putOff bool) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses[id] = min(max(2*c.pauses[id], firstRetry), lastRetry); !putOff {
		delete(c.pauses, id)
	}
	return c.pauses[id]
}

func (c couriers) take() (ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.wanted {
		if !c.running[id] {
			delete(c.wanted, id)
			c.running[id], ids = true, append(ids, id)
		}
	}
	return ids
}

func (c couriers) done(id string) {
	c.mu.Lock()
	delete(c.running, id)
	c.mu.Unlock()
	c.signal()
}

// Deliver sends queued messages as they fall due, until ctx ends.
func (s *Sessions) Deliver(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		for _, id := range s.couriers.take() {
			running.Go(func() {
				defer s.couriers.done(id)
				defer s.Problems.Contain("a message to " + id)
				deck.Sleep(ctx, s.couriers.pause(id, s.deliver(ctx, id)))
			})
		}
		select {
		case <-s.couriers.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

// deliver commits that a message is being sent before it sends it, so that a crash cannot make it go twice.
func (s *Sessions) deliver(ctx context.Context, id string) (putOff bool) {
	next, err := s.ask(ctx, id, dispatch{})
	session, live := s.Board.Session(id)
	control := s.control(&session)
	if err != nil || next.message.ID == "" || !live {
		return false
	}
	message := next.message
	// In a turn only a hook can take a message along, as the control will say.
	typed := session.State != deck.Working && s.types(&session)
	if typed {
		message.Route = s.Typist.Route(ctx, session, message)
	} else if control != nil {
		message.Route = control.Route(session, message)
	}
	if message.Route.Name == "" {
		_, _ = s.ask(ctx, id, dispatch{message}) // If deckd is stopping, the message simply stays queued.
		if typed {
			s.couriers.summon(id) // Nothing announces that a draft or copy mode is gone.
		}
		return typed
	}
	if claimed, err := s.ask(ctx, id, dispatch{message}); err != nil || claimed.message.ID != message.ID {
		return false
	}

	if typed {
		err = s.Typist.Send(ctx, session, message)
	} else {
		attempt, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		err = control.Send(attempt, session, message)
	}
	message.Status, message.Reason = deck.MessageDelivered, ""
	if err != nil {
		message.Status, message.Reason = deck.MessageUnconfirmed, err.Error()
	}
	if refusal, refused := errors.AsType[*deck.Error](err); refused && refusal.Code == deck.Unavailable {
		message.Status, message.Route = deck.MessageQueued, deck.Route{}
	} else if refused {
		message.Status = deck.MessageFailed
	}
	// Recorded even as deckd stops, but then not waited for.
	recorded := make(chan result, 1)
	if s.send(context.WithoutCancel(ctx), id, marked{message}, func(r result) { recorded <- r }) == nil {
		_, _ = await(ctx, recorded)
	}
	return message.Status == deck.MessageQueued
}

// dispatch returns the message that is due. Given that message again, it takes it by its route, or notes why it has none.
type dispatch struct{ chosen deck.Message }

func (m dispatch) handle(d *draft) error {
	due, ok := d.state.Due()
	switch {
	case !ok || m.chosen.ID != "" && m.chosen.ID != due.ID:
		return nil
	case m.chosen.Route.Name != "":
		due.Status, due.Route, due.Reason = deck.MessageSending, m.chosen.Route, ""
		d.mark(due)
	case m.chosen.ID != "":
		due.Reason = m.chosen.Route.Note
		d.mark(due)
	}
	d.result.message = due
	return nil
}

type marked []deck.Message

func (m marked) handle(d *draft) error {
	for _, message := range m {
		d.mark(message)
	}
	return nil
}

// resumeOutbox takes a restored session's messages up again. One that may have gone already is not sent twice.
func (s *Sessions) resumeOutbox(state *fold.State) {
	var doubtful marked
	for _, outgoing := range state.Outbox {
		switch {
		case outgoing.Status == deck.MessageSending && !outgoing.Carried:
			outgoing.Reason = deck.StoppedSending
		case outgoing.Status == deck.MessageQueued && outgoing.At.Before(s.RestoredAt):
			outgoing.Reason = "it was queued in a backup, and may have been sent since"
		default:
			continue
		}
		outgoing.Status = deck.MessageUnconfirmed
		doubtful = append(doubtful, outgoing.Message)
	}
	if len(doubtful) > 0 {
		s.tell(state.ID, doubtful) // Ahead of any courier.
	}
	if _, due := state.Due(); due {
		s.couriers.summon(state.ID)
	}
}
