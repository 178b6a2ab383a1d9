package server

import (
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeLimits() {
	handle(r, ops.ListPrices, func(_ *call, in ops.PriceQuery) ([]deck.Price, error) { return r.Prices.List(in.Model), nil })
	handle(r, ops.ListLimits, func(c *call, _ ops.None) ([]deck.Limit, error) { return r.Limits.List(c.ctx) })
}
