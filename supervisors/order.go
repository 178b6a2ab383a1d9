package supervisors

import (
	"context"

	"deckd/actors/order"
	"deckd/actors/session"
	"deckd/drivers/watch"
)

func (d *daemon) wireOrder(ctx context.Context, sessions *session.Sessions) error {
	placements := watch.NewPlacements()
	sessions.Observe(placements.Observe)
	d.api.Order = &order.Order{Sessions: sessions, Board: d.board, Store: d.store, Placements: placements}
	d.tree.layer("order").add("seats", d.caughtUp, d.api.Order.Serve)
	return d.api.Order.Dress(ctx)
}
