package access

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// saveSightingsAfter is how much of "last seen" a crash can lose.
const saveSightingsAfter = 5 * time.Minute

// sight notes that a device is here. The caller holds g.mu.
func (g *Gate) sight(m *member) {
	m.LastSeen = now()
	if !m.unsaved {
		m.unsaved = true
		select {
		case g.sighted <- struct{}{}:
		default:
		}
	}
}

// Connect shows a device as connected until leave is called.
func (g *Gate) Connect(id string) (leave func()) {
	count := func(change int) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if m, ok := g.byID[id]; ok {
			m.streams += change
			g.sight(m)
		}
	}
	count(1)
	return func() { count(-1) }
}

// Serve stores when devices were last seen: a while after a call, and when ctx ends.
func (g *Gate) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		select {
		case <-g.sighted:
			select {
			case <-time.After(saveSightingsAfter):
			case <-ctx.Done():
			}
		case <-ctx.Done():
		}
		if err := g.saveSightings(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (g *Gate) saveSightings(ctx context.Context) error {
	g.writing.Lock()
	defer g.writing.Unlock()
	seen := map[string]deck.Device{}
	g.mu.Lock()
	for tokenHash, m := range g.byHash {
		if m.unsaved {
			m.unsaved, seen[tokenHash] = false, m.Device
		}
	}
	g.mu.Unlock()
	if len(seen) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return g.store.ChangeDevices(ctx, seen, nil)
}
