//go:build !linux

package lan

import (
	"context"
	"time"

	"deckd/actors/deck"
)

const lookEvery = 10 * time.Second

// awaitChanges calls look at the start, and then now and again.
func awaitChanges(ctx context.Context, look func()) error {
	for {
		look()
		if !deck.Sleep(ctx, lookEvery) {
			return ctx.Err()
		}
	}
}
