package supervisors

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	idleAfter = 2 * time.Second
	// gcPercent trades memory for latency during work, since the heap is small and is trimmed afterwards.
	gcPercent = 250
)

// trimWhenIdle hands memory back once after each spell of work, which the runtime would take minutes to do.
func trimWhenIdle(ctx context.Context, work func() int64, shrinkers ...func(context.Context) error) error {
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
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
