package alerts_test

import (
	"fmt"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestClaudeCodeAlertsOnceFor12SubagentsAndNotForWhatItsTerminalAnswers(t *testing.T) {
	l, hook := newLab(t)
	l.Setenv("DECKD_ALERTS_GRACE", "1s")
	claude, daemon := l.Claude(lab.CurrentClaude), l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	console := claude.Open()
	id := lab.Await(l, "the session", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && lab.AllBegun(live) && live[0].State == deck.Idle
	})[0].ID
	l.Deckctl("alerts", "add", "webhook", hook.URL, "--always")

	gates := make([]model.Gate, 12)
	var delegates model.Together
	var replies []model.Action
	for i := range gates {
		gates[i] = make(model.Gate)
		delegates = append(delegates, model.Delegate{Name: fmt.Sprint("Part ", i), Script: claude.Script(model.Together{gates[i], model.Say("Done.")})})
		replies = append(replies, model.Say(fmt.Sprint(i, " are back.")))
	}
	console.Prompt(append(append([]model.Action{delegates}, replies...), model.Say("All are back."))...)
	for i, gate := range gates {
		l.AwaitSession(id, fmt.Sprint(i, " subagents back"), func(s deck.SessionDetail) bool {
			return s.Reply == fmt.Sprint(i, " are back.") && len(s.Subagents) == len(gates)-i
		})
		close(gate)
	}
	done := l.AwaitDone(id, "All are back.")
	if alert := hook.nextAlert(); alert.Kind != deck.AlertFinished || alert.At.Before(done.Since) {
		t.Errorf("got %+v for the turn that ended at %s", alert, done.Since)
	}

	l.Must(daemon.Stop())
	l.Setenv("DECKD_ALERTS_GRACE", "10m")
	l.Deckd()
	console.Prompt(model.Shell("touch made.txt"), make(model.Gate))
	l.AwaitRequest()
	awaitWaiting(l, 1)
	console.AwaitScreen("❯ 1.")
	console.PressUntil("Enter", func() bool { return !console.Shows("❯ 1.") })
	awaitWaiting(l, 0)
	l.Deckctl("alerts", "test")
	if alert := hook.nextAlert(); alert.Kind != deck.AlertTest {
		t.Errorf("there was another alert: %+v", alert)
	}
}
