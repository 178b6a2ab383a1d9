package server

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/relay"
	"deckd/actors/relay/wire"
	"deckd/api/ops"
)

// authorizeHub holds a call to this machine's own terms. Of the hub it believes only what can narrow them.
func (r *run) authorizeHub(c *fiber.Ctx, op *ops.Spec, from *relay.Call) (access.Grant, error) {
	caller, _ := url.QueryUnescape(c.Get(wire.CallerHeader))
	grant := access.Grant{Revoked: from.Ended, Principal: deck.Principal{
		Name: deck.Line(caller, deck.NameLimit/2) + " via " + deck.Line(from.Hub, deck.NameLimit/4), Scope: from.Terms.Scope(deck.Scope(c.Get(wire.ScopeHeader))),
	}}
	deadline, _ := strconv.ParseInt(c.Get(wire.DeadlineHeader), 10, 64)
	switch {
	case !op.Hub:
		return grant, deck.Errorf(deck.Forbidden, "a hub cannot do this on a worker")
	case !grant.Scope.Includes(op.Scope):
		return grant, deck.Errorf(deck.Forbidden, "this needs scope %s, and the machine allows its hub %s; `deckctl relay set --allow` there changes that", op.Scope, from.Terms.Allow)
	case time.Now().UnixMilli() > deadline:
		return grant, deck.Errorf(deck.Unavailable, "the call reached its machine too late, and was not carried out")
	}
	return grant, r.checkShared(c, op, from.Terms)
}

var errNotShared = deck.Errorf(deck.NotFound, "the machine shares no such thing with its hub")

// checkShared refuses whatever it cannot tie to a shared project.
func (r *run) checkShared(c *fiber.Ctx, op *ops.Spec, terms relay.Terms) error {
	if terms.SharesAll() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	id := c.Params("id")
	switch subjectOf(op) {
	case noSubject:
		return deck.Errorf(deck.Forbidden, "the machine shares only some projects, so its hub cannot do this")
	case aRequest:
		request, err := r.Sessions.Request(ctx, id)
		if id = request.Session; err != nil {
			return errNotShared
		}
	case aSession:
	}
	if session, err := r.Sessions.Get(ctx, id); err != nil || !terms.Shares(&session) {
		return errNotShared
	}
	return nil
}
