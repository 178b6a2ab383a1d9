package eval_test

import (
	"fmt"
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func standInForClaude(l *lab.Lab, script string) {
	l.WriteProgram(l.Dir+"/stand-ins/claude", "#!/bin/sh\n"+script+"\n")
	l.Setenv("PATH", l.Dir+"/stand-ins:"+l.Getenv("PATH"))
}

func TestScorecardDecidesWhomAutoChooses(t *testing.T) {
	t.Parallel()
	const good, poor = "claude-sonnet-4-6", "claude-haiku-4-5"
	l := lab.New(t)
	standInForClaude(l, "exit 1")
	l.Repo()
	l.Write(l.Paths.ConfigFile(), fmt.Sprintf("[repos.%q]\nagent = \"auto\"\n", l.Work))
	l.Deckd()
	l.Deckctl("cron", "add", "nightly", "--schedule", "0 4 1 1 *", "--agent", "auto", "-p", "Fix what is broken")
	cliMatches(t, l.Run("deckctl", "task", "add", "Fix the cart", "--agent", "auto").Stderr, `Auto chose the default, claude\. The data is too thin`)

	for n := range 24 {
		cliSession(n, []string{good, poor}[n%2], 1+n).fix("Fix the total", n%2 == 0 && n > 0).save(l)
	}
	card := lab.Call(l, ops.GetScorecard, ops.ScorecardQuery{})
	if len(card.Rows) != 2 || card.Rows[0].Model != good || card.Rows[0].Successes != 11 || card.Rows[1].CostPerSuccess != nil {
		t.Fatalf("the scorecard is %+v", card)
	}
	// Each episode is three responses at $0.30.
	if cost := fmt.Sprintf("%.4f", card.Rows[0].CostPerSuccess.Value); cost != fmt.Sprintf("%.4f", 12*0.9/11) {
		t.Errorf("a success costs %s", cost)
	}
	if _, err := lab.Try(l, ops.GetScorecard, ops.ScorecardQuery{By: "colour"}); deck.CodeOf(err) != deck.Invalid {
		t.Errorf("an unknown grouping gave %v", err)
	}
	for _, command := range [][]string{{"task", "add", "Fix the tax", "--json"}, {"cron", "run", "nightly", "--json"}} {
		task := lab.JSON[deck.TaskDetail](l, command...)
		if task.Casting != (deck.Casting{Agent: "claude", Model: good}) || !slices.Contains(lab.TaskStory(task), "task.chosen") {
			t.Errorf("%q chose %+v: %s", command, task.Casting, task.Choice)
		}
		cliMatches(t, task.Choice, "in 12 debugging episodes")
	}
	l.WantRefused("name an agent", "task", "add", "Fix it", "--agent", "auto", "--model", "opus")
}
