// Package registry is the one place where a coding agent is registered.
package registry

import (
	"deckd/drivers/agent"
	"deckd/drivers/agent/claude"
	"deckd/drivers/agent/codex"
	"deckd/drivers/agent/gemini"
	"deckd/drivers/agent/generic"
	"deckd/drivers/agent/hermes"
	"deckd/drivers/agent/kiro"
	"deckd/drivers/agent/opencode"
	"deckd/drivers/agent/orca"
)

// All lists the agents.
var All = []agent.Kind{
	claude.Kind,
	codex.Kind,
	opencode.Kind,
	gemini.Kind,
	kiro.Kind,
	hermes.Kind,
	orca.Kind,
	generic.Kind,
}
