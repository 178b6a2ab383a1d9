// Package hermes watches Hermes Agent through a plugin, which hands events to deckhook and takes no orders.
package hermes

import (
	"deckd/drivers/agent"
)

// Name is Hermes's name in deckd.
const Name = "hermes"

// Kind registers Hermes.
var Kind = agent.Kind{Name: Name, Open: open, Setup: newSetup, Gaps: gaps}

func open(agent.Host) agent.Driver { return agent.Driver{Hooks: hooks{}} }
