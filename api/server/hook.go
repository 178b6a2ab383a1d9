package server

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
)

func (r *run) hook(c *fiber.Ctx, grant access.Grant) error {
	conn := connOf(c)
	number := func(header string) int {
		value, _ := strconv.Atoi(c.Get(header)) // A stamp that is missing or malformed says nothing.
		return max(value, 0)
	}
	hook := deck.Hook{
		Agent: c.Params("agent"), ID: c.Get(deck.EventIDHeader), At: time.UnixMicro(int64(number(deck.EventTimeHeader))),
		Entrypoint: c.Get(deck.EntrypointHeader), Local: conn.unix != nil, StatusLine: c.Get(deck.StatusLineHeader) != "",
		Payload: c.Request().Body(), // Not copied: drivers keep none of it past this handler.
	}
	if hook.Local {
		hook.PID, hook.ParentPID = number(deck.AgentPIDHeader), number(deck.ParentPIDHeader)
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	delivery, err := r.Hooks.Deliver(ctx, hook)
	if cancel(); err != nil {
		return err
	}

	var gone <-chan struct{}
	if until, held := delivery.HeldUntil(); held {
		if c.Get(deck.ProcessingHeader) != "" {
			// A client that has left shows as gone below.
			_, _ = fmt.Fprintf(conn, "HTTP/1.1 102 Processing\r\n%s: %d\r\n\r\n", deck.HoldMillisHeader, time.Until(until).Milliseconds())
		}
		var stop func()
		gone, stop = conn.watchDeparture()
		defer stop()
		if grant.Revoked != nil {
			go conn.closeOn(grant.Revoked, gone)
		}
	}
	reply, err := delivery.Reply(gone, r.closing)
	if err != nil {
		return err
	}
	if delivery.Uncommitted() {
		c.Status(fiber.StatusAccepted)
	}
	c.Response().Header.SetContentType(fiber.MIMEApplicationJSON)
	return c.Send(reply)
}

// closeOn ends a held hook whose device is revoked.
func (c *conn) closeOn(revoked, gone <-chan struct{}) {
	select {
	case <-revoked:
		_ = c.Close()
	case <-gone:
	}
}
