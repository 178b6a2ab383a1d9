package server

import (
	"context"

	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/link"
)

func (r *run) routeRelay() {
	read(r, ops.ListMachines, func() []deck.Machine { return r.Hub.Machines() })
	handle(r, ops.GetRelay, func(c *call, _ ops.None) (deck.RelayStatus, error) { return r.Relay.Status(c.ctx) })
	handle(r, ops.SetRelay, func(c *call, in deck.NewRelay) (deck.RelayStatus, error) {
		if in.URL == "" {
			return deck.RelayStatus{}, deck.Errorf(deck.Invalid, "give the hub's URL")
		}
		status, err := r.Relay.Set(c.ctx, in)
		c.detail = describe(status.RelayTerms)
		return status, err
	})
	handle(r, ops.ClearRelay, func(c *call, _ ops.None) (deck.RelayStatus, error) { return r.Relay.Set(c.ctx, deck.NewRelay{}) })
	r.register(ops.RelayLink.Spec, r.acceptLink())
}

type linking struct {
	grant access.Grant
	conn  *conn
}

func (r *run) acceptLink() func(*fiber.Ctx, access.Grant) error {
	upgrade := websocket.New(func(socket *websocket.Conn) {
		from := socket.Locals(subscriptionKey).(linking)
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		go func() {
			select {
			case <-from.grant.Revoked:
			case <-r.closing:
			case <-ctx.Done():
			}
			cancel()
		}()
		defer r.Gate.Connect(from.grant.Device)()
		r.Hub.Accept(ctx, link.Stream(socket.Conn, from.conn), from.grant.Principal)
	})
	return func(c *fiber.Ctx, grant access.Grant) error {
		switch {
		case grant.Scope != deck.ScopeRelay:
			return deck.Errorf(deck.Forbidden, "a link needs a token of scope relay")
		case !websocket.IsWebSocketUpgrade(c):
			return deck.Errorf(deck.Invalid, "a link is a WebSocket")
		}
		c.Locals(subscriptionKey, linking{grant, connOf(c)})
		return upgrade(c)
	}
}
