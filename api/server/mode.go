package server

import (
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeModes() {
	handle(r, ops.ListModes, func(c *call, in ops.SessionRef) (deck.Modes, error) { return r.Sessions.Modes(c.ctx, in.ID) })
	handle(r, ops.SetMode, func(c *call, in ops.NewMode) (deck.Modes, error) {
		c.detail = deck.Line(in.Mode, deck.NameLimit)
		found, err := r.target(c, in.ID)
		if err != nil {
			return deck.Modes{}, err
		}
		return r.Sessions.SetMode(c.ctx, found, in.Mode)
	})
}
