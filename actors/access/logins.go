package access

import (
	"context"
	"time"

	"deckd/actors/deck"
)

const (
	loginLife  = 10 * time.Minute
	ticketLife = 30 * time.Second
)

// Owner is the caller on the Unix socket.
var Owner = Grant{Principal: deck.Principal{Name: deck.Owner, Scope: deck.ScopeAdmin}}

// Invitation is what a login code stands for.
type Invitation struct {
	By       Grant
	Scope    deck.Scope
	SameUser bool // only a browser of deckd's own user may take it up
}

// CreateLogin returns a code that admits one browser.
func (g *Gate) CreateLogin(invitation Invitation) (code string, expires time.Time, err error) {
	if err := checkBrowserScope(invitation.Scope); err != nil {
		return "", time.Time{}, err
	}
	code, expires = g.logins.issue(invitation, loginLife)
	return code, expires, nil
}

// RedeemLogin admits the browser that presents a code.
func (g *Gate) RedeemLogin(ctx context.Context, code string, who Stranger, otherUser func() bool) (deck.Credential, error) {
	invitation, ok := g.logins.redeem(code)
	if !ok {
		return deck.Credential{}, deck.Errorf(deck.Unauthorized, "this login link is used or expired; run `deckctl web` for a new one")
	}
	if invitation.SameUser && otherUser() {
		return deck.Credential{}, deck.Errorf(deck.Unauthorized, "this link is for the user who runs deckd; `deckctl web --print` makes one for anybody")
	}
	return g.issue(ctx, invitation.By, who.browser(invitation.Scope), who.Name)
}

var errNoDevice = deck.Errorf(deck.Invalid, "only a device needs a ticket; the Unix socket takes none")

// CreateTicket returns a ticket that stands in once for a device's token.
func (g *Gate) CreateTicket(grant Grant) (string, error) {
	if grant.Device == "" {
		return "", errNoDevice
	}
	ticket, _ := g.tickets.issue(grant, ticketLife)
	return ticket, nil
}

// RedeemTicket checks a ticket and uses it up.
func (g *Gate) RedeemTicket(ticket string) (Grant, error) {
	grant, ok := g.tickets.redeem(ticket)
	if !ok || grant.Err() != nil {
		return Grant{}, unknownCaller()
	}
	return grant, nil
}
