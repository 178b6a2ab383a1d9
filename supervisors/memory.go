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
	// A heap that is kept small leaves what survives on few pages. Only heavy work trades that for latency.
	lightGCPercent, heavyGCPercent = 50, 150
	heavyWork                      = 1000 // in idleAfter
	// A scan's garbage would double deckd's peak memory. One of text has a core to spare for collecting it.
	usageGCPercent, textGCPercent = 70, 40
	// Weighing episodes makes much garbage and keeps little.
	weighGCPercent = 100
	// spareThreads let a hook run at once during a scan. Go would make it wait for a reader's turn to end; the kernel does not.
	spareThreads = 2
)

// collector tunes the runtime to the work at hand.
type collector struct {
	mu       sync.Mutex
	heavy    bool
	scanning [deck.TextPass + 1]bool
	weighing int
}

func (c *collector) weigh() (done func()) {
	c.tune(func() { c.weighing++ })
	return func() { c.tune(func() { c.weighing-- }) }
}

func (c *collector) bulk(pass deck.Pass) (done func()) {
	c.tune(func() { c.scanning[pass] = true })
	return func() { c.tune(func() { c.scanning[pass] = false }) }
}

func (c *collector) tune(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch change(); {
	case c.scanning[deck.TextPass]:
		debug.SetGCPercent(textGCPercent)
	case c.scanning[deck.UsagePass]:
		debug.SetGCPercent(usageGCPercent)
	case c.weighing > 0:
		debug.SetGCPercent(weighGCPercent)
	default:
		debug.SetGCPercent(map[bool]int{false: lightGCPercent, true: heavyGCPercent}[c.heavy])
		runtime.SetDefaultGOMAXPROCS()
		return
	}
	runtime.GOMAXPROCS(runtime.NumCPU() + spareThreads)
}

// trimWhenIdle hands memory back once after each spell of work, which the runtime would take minutes to do.
func (c *collector) trimWhenIdle(ctx context.Context, work func() int64, shrinkers ...func(context.Context) error) error {
	ticker := time.NewTicker(idleAfter)
	defer ticker.Stop()
	c.tune(func() { c.heavy = false })
	seen, trimmed, heavy := work(), int64(-1), false
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		now := work()
		if heavy != (now-seen >= heavyWork) {
			heavy = !heavy
			c.tune(func() { c.heavy = heavy })
		}
		if now != seen {
			seen = now
		} else if now != trimmed {
			trimmed = now
			for _, shrink := range shrinkers {
				if err := shrink(ctx); err != nil {
					return err
				}
			}
			for range 5 {
				runtime.GC() // Pooled buffers last one collection, and each halves the stacks that have grown.
			}
			debug.FreeOSMemory()
		}
	}
}
