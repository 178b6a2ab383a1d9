package cli

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestApproveAndDeny(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "refactoring") // As long as a request's id, and with its first letter.
	contains(t, exits(l, 1, "approve", "refactoring"), "has no open request")
	contains(t, exits(l, 1, "approve", "rzzzzzzzzzz"), "no open request and no session")

	request, hook := ask(l, s.Shell("ls && sudo rm -r x"))
	contains(t, l.Deckctl("inbox"), "DANGER", "│ ls && sudo rm -r x", "in "+l.Work, "deckctl approve "+request.ID, "deckctl deny "+request.ID)
	contains(t, exits(l, 1, "answer", request.ID, "yes"), "not a question")
	contains(t, l.Deckctl("approve", request.ID[:6], "--command", "ls"), "as edited")
	contains(t, l.Wait(hook).Stdout, `"allow"`, `"command":"ls"`)
	contains(t, exits(l, 1, "deny", request.ID), "owner answered allow first")

	_, hook = ask(l, s.Tool("Edit", payload.Fields{"file_path": l.Path("a.txt"), "old_string": "before\n", "new_string": "after\n"}))
	contains(t, l.Deckctl("show", s.ID[:8]), "Evidence", "hook", "a.txt", "│ -before", "│ +after")
	l.Deckctl("deny", "refactoring", "--reason", "not that file")
	contains(t, l.Wait(hook).Stdout, `"deny"`, "not that file")

	_, hook = ask(l, s.Shell("make"))
	if sent := lab.JSON[deck.Request](l, "approve", s.ID, "--always", "--json"); !sent.Answer.Always {
		t.Errorf("got %+v", sent)
	}
	l.Wait(hook)
	again := s.Shell("make")
	l.Hook(again.Pre())
	contains(t, l.Hook(again.Ask()), `"allow"`)

	request, hook = ask(l, s.Shell("true"))
	l.Deckctl("release", request.ID)
	if reply := l.Wait(hook).Stdout; reply != "" {
		t.Errorf("a released hook printed %q", reply)
	}
	contains(t, l.Deckctl("audit"), "owner", "answerRequest", request.ID)
}

func TestAMisdirectedCommandIsPointedOn(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	contains(t, exits(l, 2, "dashboard"), "did you mean top?")
	s := working(l, "Stuck")
	l.Deckctl("send", "Stuck", "Go on")
	contains(t, l.Deckctl("audit", "--json"), s.ID)
	l.Hook(s.Event("Notification", payload.Fields{"notification_type": "permission_prompt", "message": "Claude needs your permission"}))
	l.AwaitState(s.ID, deck.Waiting)
	contains(t, exits(l, 1, "deny", "Stuck"), "deckd cannot answer", "its own terminal")
}

func TestGrantIsASeparateChoice(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "")
	hook := l.StartHook(s.Event("PermissionRequest", payload.Fields{
		"tool_name": "Bash", "tool_input": payload.Fields{"command": "touch x"},
		"permission_suggestions": []payload.Fields{{"type": "setMode", "mode": "acceptEdits", "destination": "session"}},
	}))
	request := l.AwaitRequest()
	grant := request.Grants[0]
	contains(t, l.Deckctl("inbox"), "--grant "+grant.ID+"  # "+grant.Label)
	contains(t, exits(l, 1, "approve", request.ID, "--grant", "other"), "offers no grant")
	contains(t, l.Deckctl("approve", request.ID, "--grant", grant.ID), grant.Label)
	contains(t, l.Wait(hook).Stdout, "acceptEdits")
}

func TestASessionWithTwoRequestsIsNotGuessed(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "")
	l.StartHook(s.Shell("echo one").Ask())
	l.StartHook(s.Shell("echo two").Ask())
	open := lab.Await(l, "two requests", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 2 })
	contains(t, exits(l, 1, "approve", s.ID), "2 requests", open[0].ID, "echo one", "echo two")
	contains(t, exits(l, 1, "approve", "r"), "2 requests")
	contains(t, l.Deckctl("__complete", "approve", "r"), open[0].ID+"\t", open[1].ID+"\t")
	contains(t, l.Deckctl("__complete", "show", ""), s.ID+"\t")
	if left := lab.JSON[[]deck.Request](l, "inbox", "--json"); len(left) != 2 {
		t.Errorf("%d requests are left", len(left))
	}
}

func TestAnswer(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	s := working(l, "quiz")
	options := func(a, b string) []payload.Fields { return []payload.Fields{{"label": a}, {"label": b}} }
	questions := payload.Fields{"questions": []payload.Fields{
		{"question": "Colour?", "options": options("Red", "Blue")},
		{"question": "Toppings?", "multiSelect": true, "options": options("Ham", "Kale")},
	}}
	request, hook := ask(l, s.Tool("AskUserQuestion", questions))
	contains(t, l.Deckctl("inbox"), "Colour?", "2. Blue", "one or more")
	contains(t, exits(l, 1, "approve", request.ID), "deckctl answer")
	contains(t, exits(l, 2, "answer", request.ID, "Blue"), "2 questions")
	l.Deckctl("answer", request.ID, "sea green", "1,kale")
	contains(t, l.Wait(hook).Stdout, `"Colour?":"sea green"`, `"Toppings?":"Ham, Kale"`)

	_, hook = ask(l, s.Tool("AskUserQuestion", questions))
	terminal := inTerminal(l, "deckctl answer quiz")
	for _, step := range [][2]string{{"Colour?", "7"}, {"no option 7", "2"}, {"Toppings?", "Kale"}} {
		terminal.AwaitScreen(step[0])
		terminal.Press(step[1], "Enter")
	}
	contains(t, l.Wait(hook).Stdout, `"Colour?":"Blue"`, `"Toppings?":"Kale"`)
}

func TestNoticesFollowRequestsUntilSeen(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	done, failed := working(l, "done"), working(l, "failed")
	l.Hook(done.Stop("Shall I push?"))
	l.Hook(failed.Event("StopFailure", payload.Fields{"error": "rate_limit"}))
	l.AwaitState(done.ID, deck.Idle)
	l.AwaitState(failed.ID, deck.Errored)
	ask(l, working(l, "plans").Tool("ExitPlanMode", payload.Fields{"plan": "First this.\nThen that."}))
	kinds := func(args ...string) string {
		var kinds []string
		for _, item := range lab.JSON[[]struct{ Kind string }](l, append([]string{"inbox", "--json"}, args...)...) {
			kinds = append(kinds, item.Kind)
		}
		return strings.Join(kinds, " ")
	}
	if requests, all := kinds(), kinds("--all"); requests != "plan" || all != "plan done error" {
		t.Errorf("got %q and %q", requests, all)
	}
	contains(t, l.Deckctl("inbox"), "│ First this.\n  │ Then that.", "│ Shall I push?", "rate_limit")
	l.Deckctl("seen", "done")
	if all := kinds("--all"); all != "plan error" {
		t.Errorf("got %q", all)
	}
	l.Deckctl("seen", "--all")
	if all := kinds("--all"); all != "plan" {
		t.Errorf("got %q", all)
	}
}

// Not every agent announces a question as a tool call.
func TestTheListShowsAQuestionWithoutACall(t *testing.T) {
	l := lab.New(t)
	l.Deckd()
	question := payload.Fields{"question": "Which\ncolour?", "options": []payload.Fields{{"label": "Red"}, {"label": "Blue"}}}
	l.StartHook(working(l, "quiz").Tool("AskUserQuestion", payload.Fields{"questions": []payload.Fields{question}}).Ask())
	l.AwaitRequest()
	contains(t, l.Deckctl("ls"), "1 request: Which colour?")
}
