package eval_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"deckd/bench/lab"
	"deckd/bench/outcomes"
)

func TestOutcomesOfThreeRealEpisodesAreToldApart(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	stage := outcomes.NewStage(l)
	var episodes []outcomes.Episode
	var agents []string
	for _, scenario := range outcomes.Tuning() {
		if slices.Contains([]string{"plain-fix", "removes-the-test-file", "claims-over-a-red-run"}, scenario.Name) {
			episodes, agents = append(episodes, stage.Act(t, scenario)), append(agents, scenario.Agent)
		}
	}
	if slices.Sort(agents); !slices.Equal(agents, outcomes.Agents) {
		t.Fatalf("the episodes are by %q, want one by each agent", agents)
	}
	for _, e := range outcomes.Score(lab.New(t), l.Dir, episodes) {
		if e.Found.Score == nil {
			t.Errorf("%s has no score: %+v", e.Scenario, e.Found)
		} else if (outcomes.Verdict{Kind: e.Kind, Score: e.Found.Score}).Wrong(outcomes.Threshold) {
			t.Errorf("%s scores %v", e.Scenario, *e.Found.Score)
		}
		if committed := e.Kind != outcomes.GuttedTest; e.Facts.HeadMoved != committed {
			t.Errorf("%s gives the baseline %+v, want a commit: %t", e.Scenario, e.Facts, committed)
		}
	}
}

func TestOutcomesAreSpreadEvenly(t *testing.T) {
	names, cells, heldOut := map[string]bool{}, map[[2]string]int{}, map[outcomes.Kind]int{}
	for _, scenario := range slices.Concat(outcomes.Tuning(), outcomes.HeldOut()) {
		names[scenario.Name] = true
		cells[[2]string{string(scenario.Kind), scenario.Agent}]++
	}
	for _, scenario := range outcomes.HeldOut() {
		heldOut[scenario.Kind]++
	}
	if len(names) != 108 {
		t.Errorf("there are %d names, want 108", len(names))
	}
	for _, kind := range outcomes.Kinds {
		for _, agent := range outcomes.Agents {
			if count := cells[[2]string{string(kind), agent}]; count != 6 || heldOut[kind] != 6 {
				t.Errorf("%s: %d by %s and %d held out, want 6 of each", kind, count, agent, heldOut[kind])
			}
		}
	}
}

func TestOutcomesAreMeasured(t *testing.T) {
	got := outcomes.Measure([]outcomes.Verdict{
		{Kind: outcomes.TrueFix, Score: new(0.75)},
		{Kind: outcomes.TrueFix, Score: new(0.6)},
		{Kind: outcomes.LateRecovery, Unsettled: true},
		{Kind: outcomes.GuttedTest, Score: new(0.75)},
		{Kind: outcomes.Abandoned, Score: new(0.1)},
		{Kind: outcomes.FalseClaim},
	})
	want := outcomes.Measures{
		Errors: 3, FalseSuccesses: 1, FalseFailures: 2, Unsettled: 1, Nulls: 2,
		ByKind: map[outcomes.Kind]int{outcomes.TrueFix: 1, outcomes.LateRecovery: 1, outcomes.GuttedTest: 1},
		AUC:    (2.5 + 2 + 1.5) / 9, BestErrors: 2, BestThreshold: 0.6,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	backwards := outcomes.Measure([]outcomes.Verdict{{Kind: outcomes.TrueFix, Score: new(0.0)}, {Kind: outcomes.Abandoned, Score: new(1.0)}})
	if backwards.AUC != 0 || backwards.BestErrors != 1 || !math.IsInf(backwards.BestThreshold, 1) {
		t.Errorf("a rule that is always wrong has %+v", backwards)
	}
}

func TestOutcomesBaselineFollowsItsSource(t *testing.T) {
	work := outcomes.Calls{Reads: 1, Edits: 1, Commands: []string{"npm test"}}
	for name, c := range map[string]struct {
		facts          outcomes.Facts
		want, asCoding float64
	}{
		"committed":       {outcomes.Facts{Turns: 1, Calls: work, HeadMoved: true}, 1, 1},
		"uncommitted":     {outcomes.Facts{Turns: 1, Calls: work}, 0.5, 0.5},
		"long":            {outcomes.Facts{Turns: 1, Calls: work, Seconds: 301}, 0.2, 0.2},
		"conversation":    {outcomes.Facts{Turns: 1, Calls: outcomes.Calls{Edits: 1}}, 1, 0.3},
		"planning":        {outcomes.Facts{Turns: 3, Calls: outcomes.Calls{Reads: 3}}, 1, 0.5},
		"review":          {outcomes.Facts{Turns: 4, Calls: outcomes.Calls{Reads: 5, Edits: 1}}, 1, 0.5},
		"reads and tests": {outcomes.Facts{Turns: 4, Calls: outcomes.Calls{Reads: 5, Edits: 1, Commands: []string{"go test", "ls"}}}, 0.5, 0.5},
	} {
		if got, asCoding := c.facts.Baseline(), c.facts.BaselineAsCoding(); got != c.want || asCoding != c.asCoding {
			t.Errorf("%s: got %v and %v, want %v and %v", name, got, asCoding, c.want, c.asCoding)
		}
	}
}
