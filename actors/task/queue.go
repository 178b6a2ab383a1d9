package task

import (
	"context"
	"slices"
	"sync"
)

// queue lets a number of callers in at once, in the order of their coming. That number can change.
type queue struct {
	mu   sync.Mutex
	size int
	line []*ticket
}

type ticket struct {
	admitted chan struct{}
	inside   bool
}

func (q *queue) resize(size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.size = size
	q.admit()
}

func (q *queue) admit() {
	for _, p := range q.line[:min(q.size, len(q.line))] {
		if !p.inside {
			p.inside = true
			close(p.admitted)
		}
	}
}

func (q *queue) enter(ctx context.Context) (leave func(), err error) {
	own := &ticket{admitted: make(chan struct{})}
	q.mu.Lock()
	q.line = append(q.line, own)
	q.admit()
	q.mu.Unlock()
	leave = func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.line = slices.DeleteFunc(q.line, func(p *ticket) bool { return p == own })
		q.admit()
	}
	select {
	case <-own.admitted:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}
