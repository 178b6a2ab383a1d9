package supervisors

import (
	"maps"

	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/drivers/agent"
	"deckd/drivers/agent/acp"
	"deckd/drivers/agent/gemini"
)

// wireACP adds the agents that chat over the Agent Client Protocol. Every other driver must report through the result.
func (d *daemon) wireACP(host agent.Host, sessions *session.Sessions) *acp.Running {
	running := &acp.Running{Yield: host.Yield}
	commands := map[string][]string{gemini.Name: {gemini.Name, "--acp"}}
	maps.Copy(commands, d.settings.ACP)
	for name, command := range commands {
		d.chats.Guests[name] = &acp.Chatter{Host: host, Name: name, Command: command, Running: running}
	}
	sessions.Listen(func(place deck.Placement) {
		if d.settings.ACP[place.Agent] != nil {
			place.Agent = running.Family(place.Session)
			d.ledger.Stir(place)
		}
	})
	return running
}
