package doctor

import (
	"fmt"
	"os/exec"

	"deckd/actors/deck"
	"deckd/drivers/agent/connect"
)

// judge calls no model. deckd itself reports one that fails.
func (e *examination) judge(judge deck.JudgeSettings) {
	if !judge.Configured() {
		return
	}
	if _, err := exec.LookPath(judge.Agent); judge.Agent != "" && err != nil {
		e.add(connect.Warning, "judge_missing", "the model judge's program, "+judge.Agent+", is not on the PATH", "install it, or change judge.agent", "")
		return
	}
	e.ok("judge", fmt.Sprintf("a model judge is set up, for at most %s a day, and $%.2f if its model has a price", deck.Count(judge.DailyCalls, "call"), judge.DailyCost.USD()))
}
