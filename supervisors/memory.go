package supervisors

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	idleAfter = 2 * time.Second
	// gcPercent trades memory for latency during work, since the heap is small and is trimmed afterwards.
	gcPercent = 250
	// A scan's garbage would double deckd's peak memory. One of text has a core to spare for collecting it.
	usageGCPercent, textGCPercent = 70, 40
	// spareThreads let a hook run at once during a scan. Go would make it wait for a reader's turn to end; the kernel does not.
	spareThreads = 2
)

// collector tunes the runtime to the work at hand.
type collector struct {
	mu       sync.Mutex
	scanning [deck.TextPass + 1]bool
}

func (c *collector) bulk(pass deck.Pass) (done func()) {
	c.tune(pass, true)
	return func() { c.tune(pass, false) }
}

func (c *collector) tune(pass deck.Pass, scanning bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.scanning[pass] = scanning; {
	case c.scanning[deck.TextPass]:
		debug.SetGCPercent(textGCPercent)
	case c.scanning[deck.UsagePass]:
		debug.SetGCPercent(usageGCPercent)
	default:
		debug.SetGCPercent(gcPercent)
		runtime.SetDefaultGOMAXPROCS()
		return
	}
	runtime.GOMAXPROCS(runtime.NumCPU() + spareThreads)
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
			for range 3 {
				runtime.GC() // Pooled buffers last one collection, and each halves the stacks that have grown.
			}
			debug.FreeOSMemory()
		}
	}
}
