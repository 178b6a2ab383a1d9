package device

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/device/scene"
)

// stage makes one scene for all devices, and only when one of them asks.
type stage struct {
	board *board.Board
	cost  atomic.Int64 // how long a scene takes

	mu      sync.Mutex
	current *scene.Scene // nil once the board has changed
	costs   [4]time.Duration
}

func (s *stage) scene() *scene.Scene {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		began := time.Now()
		s.current = scene.Of(s.board.Fleet(), s.board.FleetRequests())
		// The least of the last few, or one that was only kept waiting for a core would delay the next event twentyfold.
		copy(s.costs[1:], s.costs[:])
		s.costs[0] = time.Since(began)
		s.cost.Store(int64(slices.Min(s.costs[:])))
	}
	return s.current
}

// open makes a scene of one request as it is now, since the shared scene may lag by a rest.
func (s *stage) open(id string) *scene.Scene {
	request, open := s.board.Request(id)
	if !open {
		request, open = s.board.OpenRelayed(id)
	}
	if !open {
		return &scene.Scene{}
	}
	return scene.Of(nil, []deck.Request{request})
}

func (s *stage) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = nil
}

// follow calls stir after the board has changed, until ctx ends.
func (s *stage) follow(ctx context.Context, stir func()) {
	// A busy board then costs its devices a twentieth of a core at most.
	const leastRest, mostRest, restPerCost = 2 * time.Millisecond, time.Second, 20
	follower := s.board.Follow(0)
	defer follower.Close()
	for {
		select {
		case <-follower.Wake():
		case <-ctx.Done():
			return
		}
		s.forget()
		stir()
		deck.Sleep(ctx, min(max(leastRest, restPerCost*time.Duration(s.cost.Load())), mostRest))
	}
}

// news tells the stream's clients of changes to the devices, a few times a second however they flap.
type news struct {
	send    func()
	pending atomic.Bool
}

func (n *news) tell() {
	if !n.pending.Swap(true) {
		time.AfterFunc(250*time.Millisecond, func() {
			n.pending.Store(false)
			n.send()
		})
	}
}
