package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

const loadTimeout = 5 * time.Second

// home keeps what must outlive a restart of a session's actor.
type home struct {
	sessions *Sessions
	id       string
	load     func() error
	pid      atomic.Pointer[actor.PID]

	// Only the actor touches these.
	state fold.State
	holds map[string]*Hold
	retry *envelope // the message that the actor was handling when it panicked

	// Sessions.mu covers these.
	visitors  int // messages that are not yet committed
	live      bool
	restarts  int
	lastError string
}

// enter finds or makes a session's home, and keeps it until leave.
func (s *Sessions) enter(id string) *home {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.homes[id]
	if h == nil {
		h = &home{sessions: s, id: id}
		h.load = sync.OnceValue(h.wake)
		s.homes[id] = h
	}
	h.visitors++
	return h
}

// leave returns a message's credit. An ended session loses its actor with its last message.
func (s *Sessions) leave(h *home) {
	<-s.credits
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.visitors--; h.visitors > 0 || h.live {
		return
	}
	delete(s.homes, h.id)
	if pid := h.pid.Load(); pid != nil {
		s.system.Root.Stop(pid)
	}
}

// wake starts the actor of a session that is new or had ended. It runs on the sender's goroutine, as it blocks.
func (h *home) wake() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	if h.state, err = h.sessions.Store.Session(ctx, h.id); deck.CodeOf(err) == deck.NotFound {
		h.state, err = fold.New(h.id, ""), nil
	}
	if err == nil {
		h.spawn()
	}
	return err
}

func (h *home) spawn() {
	props := actor.PropsFromProducer(func() actor.Actor { return sessionActor{h} }, actor.WithGuardian(h.sessions.guardian))
	h.pid.Store(h.sessions.system.Root.Spawn(props))
}
