//go:build !linux

package lan

import (
	"context"
	"time"
)

const lookEvery = 10 * time.Second

// awaitChanges calls look at the start, and then now and again.
func awaitChanges(ctx context.Context, look func()) error {
	for {
		look()
		select {
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
