package server

import (
	"cmp"
	"strconv"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeOrder() {
	handle(r, ops.ListPins, func(c *call, _ ops.None) ([]deck.Session, error) { return r.Sessions.Pinned(c.ctx) })
	handle(r, ops.PinSession, func(c *call, in ops.NewPin) (deck.Session, error) {
		pinned, err := r.Sessions.Pin(c.ctx, in.ID, in.Weight)
		c.target, c.detail = cmp.Or(pinned.ID, in.ID), "weight "+strconv.Itoa(in.Weight)
		return pinned, err
	})
	handle(r, ops.MoveSession, func(c *call, in ops.NewPosition) ([]deck.Session, error) {
		c.detail = "position " + strconv.Itoa(in.Position)
		return r.Order.Move(c.ctx, in.ID, in.Position)
	})
	handle(r, ops.ListHats, func(c *call, _ ops.None) (deck.Hats, error) { return r.Order.Hats(c.ctx) })
	handle(r, ops.SetHat, func(c *call, in deck.ProjectHat) (deck.ProjectHat, error) {
		c.target, c.detail = in.Project, deck.Line(in.Hat, deck.NameLimit)
		return in, r.Order.SetHat(c.ctx, in)
	})
}
