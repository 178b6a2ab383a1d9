// Package agents holds what setup, uninstall and doctor do for each coding agent.
package agents

import (
	"context"

	"deckd/api/deckctl/install"
)

// Agent connects one coding agent to deckd. Its methods change nothing: only a plan's steps do.
type Agent interface {
	Name() string
	// Found reports whether the agent is on this machine.
	Found() bool
	// Connect adds the steps, if any, that make the agent report to deckd. An error refuses the whole setup.
	Connect(ctx context.Context, plan *install.Plan) error
	// Disconnect adds the steps that undo Connect, also for an agent that is no longer found.
	// After an error it has still added all that can be undone.
	Disconnect(plan *install.Plan) error
	// Check examines an agent that was found, and says whether any of its hooks is installed.
	Check(ctx context.Context) (findings []install.Finding, hooked bool)
}

// All is the one place where an agent is registered.
func All(home *install.Home) []Agent { return []Agent{newClaude(home)} }
