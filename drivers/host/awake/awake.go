// Package awake keeps the machine from sleeping while an agent works.
package awake

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/drivers/watch"
)

// linger bridges the gap between a turn and the message that is queued behind it.
const linger = 3 * time.Second

var cannotHold = deck.Problem{
	Code: "keep_awake", Warning: true,
	Message: "the machine could not be kept awake",
	Fix:     "the log has the cause; on Linux, check that `systemd-inhibit --what=sleep true` works, or turn keep_awake off",
}

// Keeper holds the machine awake.
type Keeper struct {
	Placements *watch.Placements
	Problems   *health.Problems
	// Pretend names the agents whose work does not count.
	Pretend []string
}

// Serve runs until ctx ends.
func (k *Keeper) Serve(ctx context.Context) error {
	working := map[string]bool{}
	var release func() // nil while no work goes on
	var rested <-chan time.Time
	k.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			if release != nil {
				release()
			}
			return nil
		case <-rested:
			release()
			release, rested = nil, nil
		case <-k.Placements.Wake():
			for id, p := range k.Placements.Take() {
				if working[id] = true; p.State != deck.Working || slices.Contains(k.Pretend, p.Agent) {
					delete(working, id)
				}
			}
			switch {
			case len(working) > 0 && release == nil:
				release = k.begin(ctx)
			case len(working) > 0:
				rested = nil
			case release != nil && rested == nil:
				rested = time.After(linger)
			}
		}
	}
}

// begin tries once for each stretch of work.
func (k *Keeper) begin(ctx context.Context) (release func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := hold(ctx); ctx.Err() == nil {
			k.Problems.Report(cannotHold, "error", err)
		} else {
			k.Problems.Clear(cannotHold)
		}
	}()
	return func() { cancel(); <-done }
}
