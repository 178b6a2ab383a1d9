package codex

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestAStartUpDialogShowsAsWaitingAndIsSentNoText(t *testing.T) {
	d := newDesk(t)
	untrusting, _, _ := strings.Cut(d.Read(d.Config()), "[projects.")
	d.Write(d.Config(), untrusting)
	d.Serve()
	console := d.Launch()
	console.AwaitScreen("Trust this folder?")
	stuck := lab.Await(d.Lab, "a waiting terminal", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
		return len(live) == 1 && live[0].State == deck.Waiting
	})[0]
	if result := d.Run("deckctl", "send", stuck.ID, "1"); result.Code != 1 || stuck.Agent != "codex" || stuck.Cwd != d.Work {
		t.Errorf("%+v took a message: %s", stuck, result)
	}

	console.PressUntil("Enter", func() bool { return !console.Shows("Trust this folder?") })
	lab.Await(d.Lab, "only the real session", ops.ListSessions, ops.SessionFilter{All: true}, func(all []deck.Session) bool {
		return len(all) == 1 && all[0].State == deck.Idle
	})
}
