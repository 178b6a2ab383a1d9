package launch_test

import (
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestALostConversationThatIsResumedOtherwiseRunsOnce(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckctl("setup", "--yes", "--no-service")
	l.Deckd()
	awaitLost := func(count int) {
		t.Helper()
		lab.Await(l, "the lost terminals", ops.ListTerminals, ops.TerminalFilter{Lost: true}, func(lost []deck.Terminal) bool { return len(lost) == count })
	}
	id := claude.New("--", claude.Script(model.Say("First.")).Cue).Session.ID
	l.AwaitDone(id, "First.")
	l.CrashTmux()
	awaitLost(1)

	byHand := claude.Open("--resume", id)
	l.AwaitSession(id, "its own terminal", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.Pane.Terminal == "" })
	l.WantRefused("goes on elsewhere", "kill", id)
	byHand.Kill()
	awaitBoard(l)

	claude.New("--", "--resume", id)
	awaitLost(0)
	l.Deckctl("kill", id)
	awaitBoard(l)
}

func TestACodexThreadGetsNoSecondTerminal(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	codex.Serve()
	l.Deckd()
	l.WantRefused("running already", "new", "--agent", "codex", "--", "resume", codex.Begin().Session.ID)
}
