package server

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"

	"deckd/actors/deck"
	"deckd/api/ops"
)

const pingTimeout = 2 * time.Second

func (r *run) routeReady() {
	var pings singleflight.Group // Strangers may ask, so together they hold one connection of the store at most.
	handle(r, ops.Ready, func(*call, ops.None) (deck.Health, error) {
		_, unreachable, _ := pings.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
			defer cancel()
			return nil, r.Ping(ctx)
		})
		if reason := r.whyNotReady(unreachable); reason != "" {
			return deck.Health{}, deck.Errorf(deck.Unavailable, "%s", reason)
		}
		return deck.Health{Status: "ok"}, nil
	})
}

func (r *run) whyNotReady(unreachable error) string {
	select {
	case <-r.closing:
		return "deckd is stopping"
	default:
	}
	switch commits, _ := r.Journal.Meter.Read(); {
	case unreachable != nil:
		return "the database does not answer"
	case commits.Failing:
		return "the database refuses writes"
	case r.Mesh != nil && !r.Mesh.Ready():
		return "this replica is out of touch with the one that leads"
	}
	return ""
}
