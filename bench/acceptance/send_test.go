package acceptance

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// unreadable leaves deckd no terminal to type into; bench/typing has those.
func (d *desk) unreadable() *desk {
	d.Unreadable = true
	return d
}

// wake sends an idle session a prompt through its inbox, and checks that the draft survives.
func (a *agent) wake() {
	a.T.Helper()
	a.await("idle and reachable, with a caveat", func(s deck.SessionDetail) bool {
		return s.State == deck.Idle && len(s.Can) > 0 && strings.Contains(s.SendCaveat, "another session")
	})
	a.Type("half a sentence")
	said := a.Deckctl("send", a.id, "--wait", a.Script(model.Say("Awake.")).Cue)
	if !strings.HasPrefix(said, "delivered") || !strings.Contains(said, "by inbox socket") || !strings.Contains(said, "another session") {
		a.T.Errorf("send says %q", said)
	}
	a.awaitDone("Awake.")
	a.Eventually(func() error { return lab.Unless(strings.Contains(a.Draft(), "half a sentence"), "the draft is lost") })
}

func TestTheInboxWakesASessionBeforeItsFirstPrompt(t *testing.T) {
	newDesk(t, lab.CurrentClaude).unreadable().open().wake()
}

func TestTheInboxNeedsNoHooks(t *testing.T) {
	d := unconnected(t, lab.CurrentClaude).unreadable()
	d.Deckd()
	a := d.open()
	a.wake()
	a.WantRefused("cannot be steered", "send", a.id, "--steer", "Faster.")
}

func TestTheInboxInPlanMode(t *testing.T) {
	newDesk(t, lab.CurrentClaude).unreadable().open("--permission-mode", "plan").wake()
}

// skipPrompts starts Claude Code with --dangerously-skip-permissions and more settings.
func (d *desk) skipPrompts(settings string) *agent {
	d.Setenv("IS_SANDBOX", "1") // CI may run as root, for whom the flag is otherwise refused.
	return d.open("--dangerously-skip-permissions", "--settings", `{"skipDangerousModePermissionPrompt":true`+settings+"}")
}

func TestASessionThatSkipsPromptsAsksBeforeItTakesAMessage(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).unreadable().skipPrompts("")
	a.AwaitState(a.id, deck.Idle)
	script := a.Script(model.Say("Awake."))
	a.Start(a.Command("deckctl", "send", a.id, script.Cue))
	a.AwaitScreen("Deliver this message")
	if held := a.AwaitState(a.id, deck.Waiting).Messages[0]; held.Status == deck.MessageDelivered || script.Asked() > 0 {
		t.Errorf("while the terminal asks, the message is %+v", held)
	}
	a.Choose("Deliver this message", "❯ Deliver")
	a.awaitDone("Awake.")
	a.await("delivered", func(s deck.SessionDetail) bool { return s.Messages[0].Status == deck.MessageDelivered })
}

func TestASessionThatSkipsPromptsTakesAMessageIfItsUserSaysSo(t *testing.T) {
	newDesk(t, lab.CurrentClaude).unreadable().skipPrompts(`,"crossSessionInbound":"accept"`).wake()
}

func TestSteeringGoesWithAToolsResult(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open("--allowedTools", "Bash(sh block.sh*)")
	script := a.Prompt(a.Blocker("long"), model.Say("Steered."))
	a.AwaitFile("long.started")
	if said := a.Deckctl("send", a.id, "--steer", "Use tabs."); !strings.HasPrefix(said, "queued") || !strings.Contains(said, "next tool's result") {
		t.Errorf("send says %q", said)
	}
	a.Write("long.release", "")
	message := a.awaitDone("Steered.").Messages[0]
	if message.Status != deck.MessageDelivered || message.Route.Name != "PostToolUse hook" || strings.Count(script.Heard(), "Use tabs.") != 1 {
		t.Errorf("the message is %+v, and the model heard %q", message, script.Heard())
	}
}

func TestTheStopHookCarriesMessagesWhereThereIsNoInbox(t *testing.T) {
	a := newDesk(t, lab.ClaudeWithoutPID).unreadable().open()
	first, second := a.Script(model.Say("First.")), a.Script(model.Say("Second."))
	for _, script := range []*model.Script{first, second} {
		if said := a.Deckctl("send", a.id, "Two lines.\n"+script.Cue); !strings.HasPrefix(said, "queued") {
			t.Errorf("send says %q", said)
		}
	}
	a.Prompt(model.Say("Typed."))
	for _, message := range a.awaitDone("Second.").Messages {
		if message.Status != deck.MessageDelivered || message.Route.Name != "Stop hook" {
			t.Errorf("the message is %+v", message)
		}
	}
	if heard := second.Heard(); first.Asked() != 1 || !strings.Contains(heard, "Two lines.\n"+first.Cue) || !strings.Contains(heard, "Two lines.\n"+second.Cue) {
		t.Errorf("the model heard %q", heard)
	}
}
