package acceptance

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// A hold this long fails any test that sits it out.
const longBlockingHold = "DECKD_REQUESTS_BLOCKING_HOLD=1h"

func TestAnExpiredRequestIsLeftToTheTerminal(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude, "DECKD_REQUESTS_HOLD=300ms").open()
	script := a.Prompt(model.Shell("touch made.txt"))
	expired := a.AwaitEvents(a.id, deck.KindExpired, 1)[0]
	a.WantRefused("expired", "approve", expired.RequestID)
	if log := a.Deckctl("log", a.id); !strings.Contains(log, "expired") {
		t.Errorf("the log says:\n%s", log)
	}
	a.AwaitScreen(dialog)
	a.AwaitState(a.id, deck.Waiting)
	if results := script.Results(); len(results) > 0 || a.Exists("made.txt") {
		t.Fatalf("expiry decided: %+v", results)
	}
	a.PressUntil("Enter", func() bool { return !a.Shows(dialog) })
	a.AwaitFile("made.txt")
	a.awaitDone(model.Finished)
}

// delegate ends the parent's turn, and only then lets its subagent take the steps.
func (a *agent) delegate(name string, first model.Action, rest ...model.Action) {
	parentRests := make(model.Gate)
	subagent := a.claude.Script(append([]model.Action{model.Together{parentRests, first}}, rest...)...)
	a.Prompt(model.Delegate{Name: name, Script: subagent}, model.Say("It is under way."))
	a.await("the parent's reply", func(s deck.SessionDetail) bool { return s.Reply == "It is under way." })
	close(parentRests)
}

func TestASubagentAsksWhileSomeoneWatches(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude, longBlockingHold).open()
	a.Watch(ops.StreamOptions{})
	a.delegate("Tidy up", model.Shell("touch first"), model.Shell("touch second"))
	request := a.AwaitRequest()
	parent := a.AwaitState(a.id, deck.Waiting)
	if request.Session != a.id || !request.Blocking || len(parent.Subagents) != 1 ||
		!strings.HasPrefix(request.Subagent, "general-purpose") || !strings.Contains(parent.Subagents[0].Name, "Tidy up") {
		t.Errorf("the request is %+v, of the subagents %+v", request, parent.Subagents)
	}
	a.Deckctl("approve", request.ID)
	a.AwaitFile("first")

	a.Deckctl("release", a.AwaitRequest().ID)
	a.AwaitScreen(dialog)
	a.WantNoFile("second")
	a.PressUntil("Enter", func() bool { return !a.Shows(dialog) })
	a.AwaitFile("second")
	a.awaitDone(model.Finished)
}

func TestASubagentIsNotHeldForNobody(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude, longBlockingHold).open()
	a.Watch(ops.StreamOptions{Passive: true})
	a.delegate("Tidy up", model.Shell("touch first"))
	a.AwaitScreen(dialog)
	a.AwaitEvents(a.id, deck.KindReleased, 1)
	a.AwaitState(a.id, deck.Waiting)
	a.WantNoFile("first")
}

func TestAScriptIsHeldOnlyForAWatcher(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude, longBlockingHold)
	finish := func(script *lab.Process) {
		t.Helper()
		if result := d.Wait(script); result.Code != 0 || strings.TrimSpace(result.Stdout) != model.Finished {
			t.Fatalf("claude -p: %s", result)
		}
	}
	finish(d.claude.Headless(d.claude.Script(model.Shell("touch unwatched"))))
	d.WantNoFile("unwatched")

	d.Watch(ops.StreamOptions{})
	watched := d.claude.Headless(d.claude.Script(model.Shell("touch allowed"), model.Shell("touch released")))
	d.Deckctl("approve", d.AwaitRequest().ID)
	d.AwaitFile("allowed")
	d.Deckctl("release", d.AwaitRequest().ID)
	finish(watched)
	d.WantNoFile("released")
	lab.Await(d.Lab, "two ended sessions", ops.ListSessions, ops.SessionFilter{All: true}, func(all []deck.Session) bool {
		return len(slices.DeleteFunc(all, func(s deck.Session) bool { return s.State != deck.Ended })) == 2
	})
}

func TestAWatchersHoldRunsOut(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude, "DECKD_REQUESTS_BLOCKING_HOLD=300ms")
	d.Watch(ops.StreamOptions{})
	const id = "6f1f4a52-0c8e-4d7b-9b1a-3d2c5e7f9a01"
	if result := d.Wait(d.claude.Headless(d.claude.Script(model.Shell("touch made.txt")), "--session-id", id)); result.Code != 0 {
		t.Errorf("claude -p: %s", result)
	}
	d.AwaitEvents(id, deck.KindExpired, 1)
	d.WantNoFile("made.txt")
}
