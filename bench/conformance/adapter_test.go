package conformance

import (
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/drivers/agent/registry"
)

// adapter is what the suite must know about one agent's CLI.
type adapter struct {
	// install puts the agent into a lab, before deckd starts and setup runs. Each model.Shell must ask for permission.
	// open starts it as a person would, and returns once it takes input.
	install func(*lab.Lab) (open func() cli)
	version string // empty if the agent does not tell it
	// dialog is on the screen exactly while a permission dialog is open, and allowKey allows that call once.
	dialog, allowKey string
	// fatal is an HTTP status that fails a turn without retries.
	fatal int
	// byKeyboard means that it declares no answers of its own, and takes those and its messages only as keys.
	byKeyboard bool
	// everyday names the only cases that run without DECKD_TEST_ALL, for an agent that is costly to start.
	everyday []string
}

// declares lists the abilities that its sessions lead with, while no request is open.
func (a adapter) declares() []deck.Ability {
	if a.byKeyboard {
		return []deck.Ability{deck.CanStop, deck.CanSend, deck.CanSteer}
	}
	return []deck.Ability{deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanSteer}
}

// cli is a running agent.
type cli struct {
	*lab.Console
	// interrupt ends the running turn from the terminal.
	interrupt func()
	// exit ends the session in good order, and crash is kill -9 of the process that runs its turns.
	exit, crash func()
}

// adapters are keyed by the names in the registry.
var adapters = map[string]adapter{}

func TestMain(m *testing.M) { lab.Main(m) }

func TestEveryAgentHasAnAdapter(t *testing.T) {
	for _, kind := range registry.All {
		if _, ok := adapters[kind.Name]; !ok && observers[kind.Name] == nil && reporters[kind.Name] == nil {
			t.Errorf("%s is registered, but has no adapter", kind.Name)
		}
	}
}
