package access

import (
	"time"

	"deckd/actors/deck"
)

// passLife is short, since a pass stands in a URL. A player that outlasts one asks for another.
const passLife = 10 * time.Minute

// pass stands in for a device's token, for one thing and any number of times.
type pass struct {
	Grant
	subject string
}

// CreatePass returns a ticket for one subject.
func (g *Gate) CreatePass(grant Grant, subject string) (deck.MediaTicket, error) {
	if grant.Device == "" {
		return deck.MediaTicket{}, errNoDevice
	}
	ticket, expires := g.passes.issue(pass{grant, subject}, passLife)
	return deck.MediaTicket{Ticket: ticket, Expires: expires}, nil
}

// CheckPass returns the grant behind a ticket for the subject.
func (g *Gate) CheckPass(ticket, subject string) (Grant, error) {
	found, ok := g.passes.find(ticket, false)
	if !ok || found.subject != subject || found.Err() != nil {
		return Grant{}, deck.Errorf(deck.Unauthorized, "this link has expired; open the file from deckd's page")
	}
	return found.Grant, nil
}
