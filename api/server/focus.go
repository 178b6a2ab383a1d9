package server

import (
	"context"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/process"
)

// Focuser brings a session's terminal to the front. The caller is a process on this machine, or 0.
type Focuser interface {
	Focus(ctx context.Context, session deck.SessionDetail, caller int) (deck.Focused, error)
}

func (r *run) focus(c *call, in ops.SessionRef) (deck.Focused, error) {
	found, err := r.target(c, in.ID)
	if err != nil {
		return deck.Focused{}, err
	}
	caller := 0
	if c.conn.unix != nil {
		caller, _ = process.Peer(c.conn.unix) // It only suggests where a new tab goes.
	}
	focused, err := r.Focuser.Focus(c.ctx, found, caller)
	c.detail = string(focused.Host)
	return focused, err
}
