package chat

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// stopPatience is how long a process has to take a stop, before it is ended.
const stopPatience = 5 * time.Second

// Control delivers the queues of chats, and stops their turns.
type Control struct{ Chats *Chats }

// Route implements deck.Control.
func (Control) Route(deck.SessionDetail, deck.Message) deck.Route {
	return deck.Route{Name: deck.InChat}
}

// Send implements deck.Control.
func (c Control) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	return c.Chats.using(ctx, session.ID, nil, func(v *conversation) error {
		if live, _ := c.Chats.Sessions.Live(v.id); live.Origin != deck.InChat { // A start would undo a kill.
			return deck.Errorf(deck.Unavailable, "it is no longer a chat")
		}
		p, err := c.Chats.ready(ctx, v)
		switch {
		case deck.CodeOf(err) == deck.TooMany || err == nil && ctx.Err() != nil:
			return deck.Errorf(deck.Unavailable, "the agent has yet to start")
		case err != nil && deck.CodeOf(err) == deck.Internal:
			return deck.Errorf(deck.Conflict, "%v", err) // Nothing was sent.
		case err != nil:
			return err
		}
		if !message.Steer {
			c.Chats.trim(ctx, v)
		}
		return p.Send(ctx, message)
	})
}

// Stop implements deck.Stopper.
func (c Control) Stop(ctx context.Context, session deck.SessionDetail) error {
	v, err := c.Chats.hold(ctx, session.ID)
	if err != nil {
		return err
	}
	defer c.Chats.drop(v)
	_, p := v.state()
	if p == nil || !p.open.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	if err := p.Stop(ctx); err != nil {
		p.end("the turn was stopped")
	}
	return nil
}
