package supervisors

import (
	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/actors/typing"
	"deckd/drivers/process"
)

// newTypist knows only a shell's screen; each agent's driver adds its reader.
func (d *daemon) newTypist(sessions *session.Sessions) {
	d.typist = typing.New(typing.Options{Panes: d.panes, Readers: map[string]deck.ScreenReader{}, Sessions: sessions, Problems: d.problems})
	d.typist.Readers["shell"] = typing.Shell{InForeground: func(pane deck.Pane) bool { return process.ChildInForeground(pane.PID) }}
	sessions.Typist = d.typist
	sessions.Observe(d.typist.Observe) // For those that a start restores.
	sessions.Listen(d.typist.Observe)
}
