package session

import (
	"context"
	"hash/maphash"
	"sync"
)

// recentIDs is the size of one generation of remembered ids.
const recentIDs = 4096

// claims lets one report with a given id proceed at a time, so that the store knows of any earlier one.
// It also spares most reports the look-up: ids sort by time, so a new one is above all but the recent ones.
type claims struct {
	seed maphash.Seed

	mu             sync.Mutex
	inFlight       map[string]chan struct{}
	floor          string // no id above it has been forgotten
	current, older generation
}

type generation struct {
	hashes  map[uint64]struct{}
	highest string
}

func newClaims(newestStored string) *claims {
	return &claims{
		seed: maphash.MakeSeed(), inFlight: map[string]chan struct{}{}, floor: newestStored,
		current: generation{hashes: map[uint64]struct{}{}},
	}
}

func (c *claims) claim(ctx context.Context, id string) (surelyNew bool, release func(), err error) {
	c.mu.Lock()
	for other := c.inFlight[id]; other != nil; other = c.inFlight[id] {
		c.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return false, nil, busy
		}
		c.mu.Lock()
	}
	defer c.mu.Unlock()
	released := make(chan struct{})
	c.inFlight[id] = released
	return c.remember(id), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.inFlight, id)
		close(released)
	}, nil
}

func (c *claims) remember(id string) (surelyNew bool) {
	hash := maphash.String(c.seed, id)
	_, inCurrent := c.current.hashes[hash]
	_, inOlder := c.older.hashes[hash]
	surelyNew = id > c.floor && !inCurrent && !inOlder
	if len(c.current.hashes) == recentIDs {
		c.floor = max(c.floor, c.older.highest)
		c.older, c.current = c.current, generation{hashes: map[uint64]struct{}{}}
	}
	c.current.hashes[hash], c.current.highest = struct{}{}, max(c.current.highest, id)
	return surelyNew
}
