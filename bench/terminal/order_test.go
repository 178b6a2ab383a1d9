package terminal_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

func started(l *lab.Lab) *payload.Session {
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Start())
	l.Eventually(func() error { return lab.Unless(l.Run("deckctl", "show", session.ID).Code == 0, "it is not there") })
	return session
}

func TestPinsAndHatsOutliveRestartAndResume(t *testing.T) {
	l := newLab(t)
	l.Setenv("DECKD_DATABASE_URL", storetest.Postgres(t))
	daemon := l.Deckd()
	a, b, c := started(l), started(l), started(l)
	l.Deckctl("pin", "set", a.ID, "5")
	if pinned := lab.JSON[deck.Session](l, "pin", "set", c.ID, "-5", "--json"); pinned.Pin != -5 {
		t.Errorf("%+v", pinned)
	}
	l.Deckctl("hat", "wizard")
	awaitBoard(l, c.ID, b.ID, a.ID)
	l.Hook(c.Event("SessionEnd", nil))
	awaitBoard(l, b.ID, a.ID)
	daemon.Kill()
	l.Deckd()
	if pins := lab.JSON[[]deck.Session](l, "pin", "list", "--json"); len(pins) != 2 || pins[0].ID != c.ID || pins[1].Hat != "wizard" {
		t.Errorf("%+v", pins)
	}
	l.Hook(c.Start())
	awaitBoard(l, c.ID, b.ID, a.ID)
	l.Deckctl("move", a.ID, "2")
	l.Deckctl("move", c.ID, "99")
	newest := started(l)
	awaitBoard(l, a.ID, b.ID, c.ID, newest.ID)
	l.Deckctl("hat", b.ID, "auto")
	if hat := show(l, a.ID).Hat; hat != "" {
		t.Error(hat)
	}
	for _, args := range [][]string{{"pin", "set", a.ID, "10000"}, {"pin", "set", a.ID}, {"pin", "set", a.ID, "1", "--x"}, {"move", a.ID, "0"}, {"hat", "fez?"}} {
		if result := l.Run("deckctl", args...); result.Code != 2 {
			t.Errorf("%q: %s", args, result)
		}
	}
}

func TestTheSeatKeepsItsPositionAndQueueAcrossClear(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	first := started(l)
	agent := l.Start(exec.Command("/bin/sleep", "600"))
	l.Setenv("CLAUDE_PID", strconv.Itoa(agent.PID))
	before := started(l)
	l.Hook(before.Prompt("work"))
	l.Setenv("CLAUDE_PID", "")
	last := started(l)
	l.Setenv("CLAUDE_PID", strconv.Itoa(agent.PID))
	for _, id := range []string{first.ID, before.ID, last.ID} {
		l.Deckctl("pin", "set", id, "3")
	}
	text := strings.Repeat("then this ", 50) + "end"
	l.Deckctl("send", before.ID, text)
	l.Hook(before.Event("SessionEnd", payload.Fields{"reason": "clear"}))
	after := started(l)
	awaitBoard(l, first.ID, after.ID, last.ID)
	if got := show(l, after.ID).Messages; len(got) != 1 || got[0].Text != text || show(l, before.ID).Messages[0].Status != deck.MessageCancelled {
		t.Errorf("%+v", got)
	}
}

func TestCommentsOnADiffBecomeTheNextPrompt(t *testing.T) {
	l := newLab(t)
	l.Deckd()
	session := started(l)
	l.WantRefused("not a git repository", "diff", session.ID)
	l.Git("init", "-q")
	l.Write("a:1.go", "one\n\x1b[2Jtwo\n")
	if diff := l.Deckctl("diff", session.ID); !strings.HasPrefix(diff, "--- /dev/null\n+++ b/a:1.go\n@@ -0,0 +1,2 @@\n+one\n") || strings.Contains(diff, "\x1b") {
		t.Errorf("%q", diff)
	}
	l.Hook(session.Prompt("work"))
	if result := l.Run("deckctl", "diff", session.ID, "-c", "other.go:1: no"); result.Code != 2 {
		t.Error(result)
	}
	message := lab.JSON[deck.Message](l, "diff", session.ID, "--json", "-c", "a:1.go:1: rename: it", "-c", "a:1.go: add a test")
	if !strings.HasSuffix(message.Text, "\n\na:1.go:1\n> one\nrename: it\n\na:1.go\nadd a test") || message.Status != deck.MessageQueued {
		t.Errorf("%+v", message)
	}
}
