package supervisors

import (
	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/actors/typing"
)

// newTypist knows no screen yet; each agent's driver adds its reader.
func (d *daemon) newTypist(sessions *session.Sessions) {
	d.typist = typing.New(typing.Options{Panes: d.panes, Readers: map[string]deck.ScreenReader{}, Sessions: sessions, Problems: d.problems})
	sessions.Typist = d.typist
	sessions.Observe(d.typist.Observe) // For those that a start restores.
	sessions.Listen(d.typist.Observe)
}
