package server

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/process"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'"

// insideAgent is the name under which a process in an agent's session is refused and audited.
const insideAgent = "a process inside an agent"

// guardBrowser keeps other sites from reaching deckd through a browser on this machine.
func guardBrowser(c *fiber.Ctx) error {
	if connOf(c).unix != nil {
		return c.Next()
	}
	c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "no-referrer")
	c.Set(fiber.HeaderCrossOriginResourcePolicy, "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")

	// Any port will do, so that an SSH tunnel works; a name that an attacker's DNS could answer for will not.
	host := string(c.Request().Header.Host())
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); !strings.EqualFold(name, "localhost") && (err != nil || !address.IsLoopback()) {
		return deck.Errorf(deck.Forbidden, "the Host header must name localhost or a loopback address")
	}
	if origin := c.Get(fiber.HeaderOrigin); origin != "" && !strings.EqualFold(origin, "http://"+host) {
		return deck.Errorf(deck.Forbidden, "calls from another origin are refused")
	}
	return c.Next()
}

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
