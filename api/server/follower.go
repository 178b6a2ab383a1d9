package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
	"deckd/actors/replica"
	"deckd/api/ops"
	"deckd/drivers/process"
)

// follows reports whether another replica leads.
func (s *Server) follows() bool { return s.Mesh != nil && !s.Mesh.Leads }

// servedByFollower are the operations that need only this process or the board.
var servedByFollower = []*ops.Spec{
	ops.Health.Spec, ops.OpenAPI.Spec, ops.Status.Spec, ops.Tree.Spec, ops.Shutdown.Spec, ops.Restart.Spec, ops.GetReach.Spec, ops.Expose.Spec,
	ops.Ready.Spec, ops.Metrics.Spec,
	ops.RelayLink.Spec, ops.ListSessions.Spec, ops.ListRequests.Spec,
}

// ofTheBoard are those of them that would mislead while the leader is not heard.
var ofTheBoard = []*ops.Spec{ops.RelayLink.Spec, ops.ListSessions.Spec, ops.ListRequests.Spec}

// asReplica reports whether it has dealt with a call, by passing it to the leader or refusing it.
func (r *run) asReplica(c *fiber.Ctx, op *ops.Spec) (done bool, err error) {
	owner, served := connOf(c).unix != nil, slices.Contains(servedByFollower, op)
	// Out of touch, a replica would miss a revocation. Its metrics matter most just then.
	if !owner && op != ops.Metrics.Spec && (op.Scope != "" || !served) || r.follows() && (!served || slices.Contains(ofTheBoard, op)) {
		if err := r.Mesh.AwaitReady(); err != nil {
			return true, err
		}
	}
	if !r.follows() {
		return false, nil
	}
	if !served || c.Query(ops.MachineParam) != "" || op == ops.ListSessions.Spec && c.Query("all") != "" {
		r.traffic.toLeader.Add(1)
		return true, r.passToLeader(c, op)
	}
	if token := ops.Bearer(c.Get(fiber.HeaderAuthorization)); op.Scope != "" && token != "" && !r.Gate.Knows(token) { // The leader may just have made it.
		ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
		defer cancel()
		if r.Gate.Reload(ctx) != nil {
			return true, deck.Errorf(deck.Unavailable, "this replica cannot read the database; try again")
		}
	}
	return false, nil
}

func (r *run) dialLeader(c *fiber.Ctx) (net.Conn, error) {
	conn, from := connOf(c), callerOf(c)
	if c.Path() == ops.RedeemLogin.Path && !from.remote { // Only this end can tell whose browser it is.
		from.remote = process.FromOtherUser(conn)
	}
	return r.Mesh.DialLeader(replica.Caller{
		Owner: conn.unix != nil, Address: from.address, Remote: from.remote, Origin: from.origin, Panel: conn.panel, URL: r.Listeners.URL(),
	})
}

// loopbackURL is that of the deckd which the caller has reached.
func (r *run) loopbackURL(c *call) string {
	if c.conn.follower != nil {
		return c.conn.follower.URL
	}
	return r.Listeners.URL()
}

// Rebind has callers wait for a follower that takes the lead, rather than find nobody.
func (l *Listeners) Rebind() error {
	if l.bound != nil {
		return nil
	}
	return l.bind()
}

// leadersReply is a line that gives a refusal if it ends without a word.
type leadersReply struct {
	net.Conn
	begun bool
}

func (l *leadersReply) Read(into []byte) (int, error) {
	n, err := l.Conn.Read(into)
	if n == 0 && err != nil && !l.begun {
		body, _ := json.Marshal(deck.Error{Code: deck.Unavailable, Message: "the replica that leads has not answered; look whether it was done before you try again"})
		n = copy(into, fmt.Sprintf("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body))
	}
	l.begun = true
	return n, err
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
		replica.Splice(client, &leadersReply{Conn: line})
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
