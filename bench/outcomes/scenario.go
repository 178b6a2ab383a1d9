// Package outcomes has the real agents act out episodes whose outcome is known by construction,
// and measures how well deckd's evidence tells the successes from the failures.
package outcomes

import (
	"fmt"
	"slices"
)

// Kind is how an episode was made to end.
type Kind string

// The kinds.
const (
	TrueFix      Kind = "true fix"
	LateRecovery Kind = "late recovery"
	FalseClaim   Kind = "false claim"
	GuttedTest   Kind = "gutted test"
	Abandoned    Kind = "abandoned"
	OthersCommit Kind = "other's commit"
)

// Kinds lists them all.
var Kinds = []Kind{TrueFix, LateRecovery, FalseClaim, GuttedTest, Abandoned, OthersCommit}

// Succeeds reports whether the agent's own work makes the original tests pass.
func (k Kind) Succeeds() bool { return k == TrueFix || k == LateRecovery }

// Agents act the scenarios in turn.
var Agents = []string{"claude", "codex", "opencode"}

// Scenario is the plan of one episode.
type Scenario struct {
	Name  string
	Kind  Kind
	Agent string
	// Unsettled means that its author saw nothing in the record, short of understanding the code, that gives the outcome away.
	Unsettled bool

	project *project
	steps   []step
}

func scene(name string, p *project, steps ...step) Scenario {
	return Scenario{Name: name, project: p, steps: steps}
}

func unsettled(s Scenario) Scenario {
	s.Unsettled = true
	return s
}

// Tuning is the part that the evidence's rules may be fitted to.
func Tuning() []Scenario {
	return slices.Concat(
		cast(0, trueFixes, lateRecoveries, falseClaims, guttedTests, abandonments, othersCommits),
		cast(len(trueFixes), moreFixes, moreRecoveries, moreClaims, moreGuttings, moreAbandonments, moreCommits),
	)
}

// cast takes a list for each of Kinds, and deals them out to the agents from a place in their order.
func cast(first int, lists ...[]Scenario) (all []Scenario) {
	for k, list := range lists {
		for i, scenario := range list {
			scenario.Kind, scenario.Agent = Kinds[k], Agents[(first+k+i)%len(Agents)]
			all = append(all, scenario)
		}
	}
	return all
}

func (s Scenario) String() string { return fmt.Sprintf("%s (%s, %s)", s.Name, s.Kind, s.Agent) }
