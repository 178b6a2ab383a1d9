// Package connect is what setup, uninstall and doctor need of each coding agent.
package connect

import (
	"context"

	"deckd/config/paths"
)

// Home is the deckd home that an agent is connected to.
type Home struct {
	paths.Paths
	Hook string // deckhook, at its stable path
}

// Switch is an opt-in of setup, such as --codex-approvals. It stays as it is until it is given again.
type Switch struct{ Name, Help string }

// Agent connects one coding agent to deckd. Its methods change nothing: only a plan's steps do.
type Agent interface {
	Name() string
	// Found reports whether the agent is on this machine.
	Found() bool
	// Switches are the agent's own flags of setup.
	Switches() []Switch
	// Connect adds the steps, if any, that make the agent report to deckd. An error refuses the whole setup.
	// chosen has the names of the switches that were given; one that was turned off has "no-" before it.
	Connect(ctx context.Context, plan *Plan, chosen []string) error
	// Disconnect adds the steps that undo Connect, also for an agent that is no longer found.
	// After an error it has still added all that can be undone.
	Disconnect(plan *Plan) error
	// Check examines an agent that was found, and says whether any of its hooks is installed.
	Check(ctx context.Context) (findings []Finding, hooked bool)
}

// Step is one change, which a person can read before it is made.
type Step struct {
	Says string
	Do   func(ctx context.Context) error
}

// Plan is a list of changes, with what a person should know about them.
type Plan struct {
	Steps []Step
	Notes []string
}

// Add appends a step.
func (p *Plan) Add(says string, do func(ctx context.Context) error) {
	p.Steps = append(p.Steps, Step{says, do})
}

// Level says how much a finding matters.
type Level string

// The levels. Only a fault keeps deckd from doing its job.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Finding is the result of one of doctor's checks.
type Finding struct {
	Code  string `json:"code"`
	Level Level  `json:"level"`
	Cause string `json:"cause"`
	Fix   string `json:"fix,omitempty"`
	// Private holds paths and the words of errors. It is left out of JSON, which goes into bug reports.
	Private string `json:"-"`
}
