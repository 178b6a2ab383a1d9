package registry

import (
	"deckd/drivers/agent/carry"
	"deckd/drivers/agent/claude"
	"deckd/drivers/agent/codex"
	"deckd/drivers/agent/opencode"
)

// Carrier returns an agent's carrier, or nil. It is no part of a Kind, so that deckd does not link it.
func Carrier(agent string) carry.Carrier {
	return map[string]carry.Carrier{claude.Name: claude.Carrier{}, codex.Name: codex.Carrier{}, opencode.Name: opencode.Carrier{}}[agent]
}
