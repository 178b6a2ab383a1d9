// Package registry is the one place where a coding agent is registered.
package registry

import (
	"deckd/drivers/agent"
	"deckd/drivers/agent/claude"
	"deckd/drivers/agent/codex"
	"deckd/drivers/agent/opencode"
)

// All lists the agents.
var All = []agent.Kind{
	claude.Kind,
	codex.Kind,
	opencode.Kind,
}
