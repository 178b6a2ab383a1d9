package server

import (
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
)

// authorize says who is calling. With an error, the grant has a name only if the caller is known.
func (r *run) authorize(c *fiber.Ctx, op *ops.Spec) (grant access.Grant, err error) {
	switch conn := connOf(c); {
	case conn.hub != nil:
		return r.authorizeHub(c, op, conn.hub)
	case conn.device != nil:
		grant, err = *conn.device, conn.device.Err()
	case conn.follower != nil && conn.follower.Owner:
		return r.authorizeLocal(conn, op, c.Get(ops.AgentHeader) != "")
	case conn.unix != nil && op.Agent && op.Roles == nil:
		return access.Owner, nil
	case conn.unix != nil:
		return r.authorizeLocal(conn, op, c.Get(ops.AgentHeader) != "")
	case op.Scope == "":
		return grant, nil
	case op.WebSocket && c.Query("ticket") != "":
		grant, err = r.Gate.RedeemTicket(c.Query("ticket"))
	case op == ops.GetMedia.Spec && c.Query("ticket") != "":
		grant, err = r.mediaGrant(c)
	case conn.panel != "":
		if grant, err = r.Gate.Identify(conn.panel, r.addressOf(c)); err != nil {
			err = deck.Errorf(deck.Unauthorized, "this certificate was revoked; `deckctl pair NAME --bundle FILE` makes another")
		}
	default:
		grant, err = r.Gate.Authenticate(ops.Bearer(c.Get(fiber.HeaderAuthorization)), r.addressOf(c))
	}
	if conn := connOf(c); err == nil && conn.tls != nil {
		conn.tls.Vouch()
	}
	if err == nil && op.OnlyRoles {
		err = refuseRole(op, grant.Principal)
	} else if err == nil && !grant.Scope.Includes(op.Scope) {
		err = deck.Errorf(deck.Forbidden, "this needs scope %s, and %s has %s", op.Scope, grant.Name, grant.Scope)
	}
	return grant, err
}

func (r *run) addressOf(c *fiber.Ctx) string {
	if from := callerOf(c); from.address.IsValid() {
		return from.address.String()
	}
	return "this machine"
}
