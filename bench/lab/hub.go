package lab

import (
	"deckd/actors/deck"
	"deckd/api/ops"
)

// Join makes this lab's deckd a worker of another's, under a name. terms has the hub's URL.
func (l *Lab) Join(hub *Lab, name string, terms deck.RelayTerms) deck.NewRelay {
	l.T.Helper()
	relay := deck.NewRelay{RelayTerms: terms, Token: Call(hub, ops.CreateToken, ops.NewToken{Name: name, Scope: deck.ScopeRelay}).Token}
	Call(l, ops.SetRelay, relay)
	l.AwaitRelay()
	return relay
}

// AwaitRelay waits until this lab's deckd is connected to its hub, and that has stored all its events.
func (l *Lab) AwaitRelay() {
	l.T.Helper()
	Await(l, "its hub", ops.GetRelay, ops.None{}, func(s deck.RelayStatus) bool { return s.Connected && s.Behind == 0 })
}
