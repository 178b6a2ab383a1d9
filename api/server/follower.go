package server

import (
	"context"
	"net"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
	"deckd/actors/replica"
	"deckd/api/ops"
)

// follows reports whether another replica leads.
func (s *Server) follows() bool { return s.Mesh != nil && !s.Mesh.Leads }

// servedByFollower are the operations that need only this process or the board.
var servedByFollower = []*ops.Spec{
	ops.Health.Spec, ops.OpenAPI.Spec, ops.Status.Spec, ops.Tree.Spec, ops.Shutdown.Spec, ops.GetReach.Spec, ops.Expose.Spec,
	ops.RelayLink.Spec, ops.ListSessions.Spec, ops.ListRequests.Spec,
}

// needsLeader also catches up with a token that the leader has only just made.
func (r *run) needsLeader(c *fiber.Ctx, op *ops.Spec) bool {
	if !slices.Contains(servedByFollower, op) || c.Query("all") != "" || c.Query(ops.MachineParam) != "" {
		return true
	}
	if token := ops.Bearer(c.Get(fiber.HeaderAuthorization)); token != "" && !r.Gate.Knows(token) {
		ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
		defer cancel()
		return r.Gate.Reload(ctx) != nil
	}
	return false
}

func (r *run) dialLeader(c *fiber.Ctx) (net.Conn, error) {
	conn, from := connOf(c), callerOf(c)
	return r.Mesh.DialLeader(replica.Caller{Owner: conn.unix != nil, Address: from.address, Remote: from.remote, Origin: from.origin, Panel: conn.panel})
}

// passToLeader hands the call over as it is, and the connection with it, so that streams and downloads need nothing of their own.
func (r *run) passToLeader(c *fiber.Ctx, op *ops.Spec) error {
	if op == ops.Stream.Spec {
		return r.streamAsFollower(c)
	}
	line, err := r.dialLeader(c)
	if err != nil {
		return err
	}
	if c.Request().Header.Del(fiber.HeaderExpect); !op.WebSocket {
		c.Request().Header.SetConnectionClose()
	}
	_, err = c.Request().WriteTo(line)
	if c.Request().Header.ResetConnectionClose(); err != nil {
		_ = line.Close()
		return deck.Errorf(deck.Unavailable, "the replica that leads has not taken the call")
	}
	client := connOf(c)
	if client.tls != nil && r.Gate.Knows(ops.Bearer(c.Get(fiber.HeaderAuthorization))) {
		client.tls.Vouch()
	}
	c.Context().HijackSetNoResponse(true)
	c.Context().Hijack(func(net.Conn) {
		_ = client.SetDeadline(time.Time{})
		replica.Splice(client, line)
	})
	return nil
}

// fromFollower takes the word of a follower, which has checked the one call's Host and Origin.
func fromFollower(c *fiber.Ctx, conn *conn) error {
	if conn.passed.Swap(true) {
		c.Context().SetConnectionClose()
		return deck.Errorf(deck.Unavailable, "send this call on a new connection")
	}
	c.Locals(callerKey, caller{address: conn.follower.Address, remote: conn.follower.Remote, origin: conn.follower.Origin})
	return c.Next()
}
