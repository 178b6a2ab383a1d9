package server

import (
	"strings"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/process"
)

// insideAgent is the name under which a process in an agent's session is refused and audited.
const insideAgent = "a process inside an agent"

// authorize says who is calling. With an error, the grant has a name only if the caller is known.
func (r *run) authorize(c *fiber.Ctx, op *ops.Spec) (grant access.Grant, err error) {
	switch conn := connOf(c); {
	case conn.unix != nil && !op.Agent && r.insideAgent(conn):
		grant.Name = insideAgent
		return grant, deck.Errorf(deck.Forbidden, "%s may only read and report; do this from a terminal of your own", insideAgent)
	case conn.unix != nil:
		grant.Principal = deck.Principal{Name: deck.Owner, Scope: deck.ScopeAdmin}
		return grant, nil
	case op.Scope == "":
		return grant, nil
	case op.WebSocket && c.Query("ticket") != "":
		grant, err = r.Gate.RedeemTicket(c.Query("ticket"))
	default:
		scheme, token, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		grant, err = r.Gate.Authenticate(strings.TrimSpace(token))
	}
	if err == nil && !grant.Scope.Includes(op.Scope) {
		err = deck.Errorf(deck.Forbidden, "this needs scope %s, and %s has %s", op.Scope, grant.Name, grant.Scope)
	}
	return grant, err
}

// insideAgent guards against accidents; a process that detaches from its parents escapes it.
func (r *run) insideAgent(conn *conn) bool {
	if conn.unix == nil {
		return false
	}
	pid, err := process.Peer(conn.unix)
	if err != nil {
		r.Log.Warn("cannot tell which process is calling", "error", err)
		return false
	}
	return r.Board.HasProcess(process.Lineage(pid))
}
