package typing

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

const plan = model.Say("<proposed_plan>\n# Plan\nTouch a file.\n</proposed_plan>")

func TestCodexsModeAndPlan(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	codex.Serve()
	l.Deckd()
	console := codex.New()
	id := console.Session.ID
	l.AwaitSession(id, "a link", func(s deck.SessionDetail) bool { return slices.Contains(s.Can, deck.CanSteer) })

	l.Deckctl("mode", id, "plan")
	console.AwaitScreen("Plan mode")
	if sent := deliver(l, id, codex.Script(plan).Cue); sent.Route.Typed() {
		t.Errorf("it went by %+v", sent.Route)
	}
	offer := awaitDialog(l, "Implement this plan?")
	l.Deckctl("approve", offer.ID)
	l.AwaitEvents(id, deck.KindPrompt, 2)
	wantMode(l, id, "default")
}

func TestCodexOutsideItsServer(t *testing.T) {
	l := newLab(t)
	codex := l.Codex()
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	l.Write(codex.Hooks(), strings.Replace(l.Read(codex.Hooks()), `"hooks": {`, `"hooks": {"PreModelRequest": [{"hooks": [{"type": "command", "command": "true"}]}],`, 1))
	console := codex.Launch()

	review := awaitDialog(l, "Trust new or changed hooks?")
	l.Deckctl("answer", review.ID, "2")
	console.AwaitScreen(" · ~/")
	console.Prompt() // Until then it has no session.
	id := lab.Await(l, "a session that is typed into", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool {
		return len(all) == 1 && lab.AllBegun(all) && slices.Contains(all[0].Can, deck.CanMode)
	})[0].ID

	l.AwaitDone(id, model.Finished)
	script := codex.Script(model.Say("Read."))
	text := script.Cue + "\n" + longText(0) + " $skill"
	if sent := deliver(l, id, text); sent.Route != deck.TypedRoute {
		t.Errorf("it went by %+v", sent.Route)
	}
	l.AwaitHeard(script, text)
	l.AwaitDone(id, "Read.")
	l.Eventually(func() error { // Its hook comes just before the turn's end, until which Codex ignores Shift-Tab.
		_, below, _ := strings.Cut(console.Screen(), "• Read.")
		return lab.Unless(strings.Contains(below, "Worked for"), "the terminal is still in the turn")
	})
	l.Deckctl("mode", id, "plan")
	console.AwaitScreen("Plan mode")
}

func TestOpencodesFirstPromptAndMode(t *testing.T) {
	l := newLab(t)
	opencode := l.Opencode()
	l.Deckd()
	console := opencode.Begin("--", "--continue") // With nothing to continue, it has no session until its first prompt.

	script := opencode.Script(model.Say("Read."))
	text := script.Cue + "\n" + longText(0)
	if sent := deliver(l, console.Session.ID, text); sent.Route != deck.TypedRoute {
		t.Errorf("it went by %+v", sent.Route)
	}
	l.AwaitHeard(script, text)
	id := lab.Await(l, "its session", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool {
		return len(all) == 1 && lab.AllBegun(all) && all[0].Activity == deck.Done && slices.Contains(all[0].Can, deck.CanMode)
	})[0].ID

	l.Deckctl("mode", id, "plan")
	wantMode(l, id, "plan")
	script = opencode.Script(model.Say("Planned."))
	if sent := deliver(l, id, script.Cue); sent.Route.Typed() {
		t.Errorf("it went by %+v", sent.Route)
	}
	if heard := l.AwaitHeard(script, script.Cue); !strings.Contains(strings.ToLower(heard), "plan mode") {
		t.Error("the prompt did not run in plan mode")
	}
}
