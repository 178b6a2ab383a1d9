package supervisors

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

const (
	idleAfter = 2 * time.Second
	// gcPercent trades memory for latency during work, since the heap is small and is trimmed afterwards.
	gcPercent = 250
	// bulkGCPercent is for a scan, whose garbage would otherwise double deckd's peak memory.
	bulkGCPercent = 70
)

// collector tunes the runtime to the work at hand.
type collector struct {
	mu    sync.Mutex
	scans int
}

func (c *collector) bulk() (done func()) {
	c.tune(1)
	return func() { c.tune(-1) }
}

func (c *collector) tune(moreScans int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scans += moreScans; c.scans > 0 {
		debug.SetGCPercent(bulkGCPercent)
	} else {
		debug.SetGCPercent(gcPercent)
	}
}

// trimWhenIdle hands memory back once after each spell of work, which the runtime would take minutes to do.
func trimWhenIdle(ctx context.Context, work func() int64, shrinkers ...func(context.Context) error) error {
	ticker := time.NewTicker(idleAfter)
	defer ticker.Stop()
	seen, trimmed := work(), int64(-1)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if now := work(); now != seen {
			seen = now
		} else if now != trimmed {
			trimmed = now
			for _, shrink := range shrinkers {
				if err := shrink(ctx); err != nil {
					return err
				}
			}
			runtime.GC() // Pooled buffers last one collection.
			debug.FreeOSMemory()
		}
	}
}
