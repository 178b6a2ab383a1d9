package codex

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
)

func (d *desk) answer(request deck.Request, answer deck.Answer) {
	d.T.Helper()
	lab.Call(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: answer})
	d.AwaitStatus(request.ID, deck.Delivered)
}

func (d *desk) grant(request deck.Request, label string) {
	d.T.Helper()
	i := slices.IndexFunc(request.Grants, func(g deck.Grant) bool { return strings.Contains(g.Label, label) })
	d.Must(lab.Unless(i >= 0, "the grants are %+v, want one with %q", request.Grants, label))
	d.answer(request, deck.Answer{Decision: deck.Allow, Grant: request.Grants[i].ID})
}

func TestCommandsAndPatches(t *testing.T) {
	const quoted = "echo \"it's $HOME\" `pwd` \\\\ ! >out\nsudo true"
	d := newDesk(t)
	d.Write("notes.txt", "one\ntwo\n")
	d.Serve()
	script := d.Open().Prompt(
		model.Shell(quoted), model.Write{Path: "../.bashrc", Text: "alias ls=sl"}, model.Shell("touch ruled"), model.Shell("touch ruled again"),
		model.Edit{Path: "notes.txt", Old: "two", New: "three"},
	)
	request := d.awaitRequest("Bash")
	if request.Command != quoted || !slices.Equal(request.Dangers, []string{"runs as root"}) {
		t.Errorf("the request is %+v", request)
	}
	_, err := lab.Try(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: deck.Answer{Decision: deck.Allow, Command: "true"}})
	if deck.CodeOf(err) != deck.Invalid {
		t.Errorf("an edited command gives %v", err)
	}
	d.answer(request, deck.Answer{Decision: deck.Deny})

	if request = d.awaitRequest("apply_patch"); !request.Danger || !strings.HasSuffix(request.Diff, "@@ -0,0 +1 @@\n+alias ls=sl\n") {
		t.Errorf("the request is %+v", request)
	}
	d.answer(request, deck.Answer{Decision: deck.Deny, Reason: "Hands off my profile"})
	d.AwaitHeard(script, "Hands off my profile")

	d.grant(d.awaitRequest("Bash"), "start with `touch ruled`")
	if request = d.awaitRequest("apply_patch"); request.Diff != "--- notes.txt\n+++ notes.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n" || request.Danger {
		t.Errorf("the request is %+v", request)
	}
	d.grant(request, "these files")
	d.AwaitDone(request.Session, model.Finished)
	rules := d.Read(filepath.Join(d.Codex.Home, "rules", "default.rules"))
	if !d.Exists("again") || d.Exists("out") || d.Exists("../.bashrc") || d.Read("notes.txt") != "one\nthree\n" || !strings.Contains(rules, "ruled") {
		t.Errorf("the answers had the wrong effects; the model has %+v", script.Results())
	}
	if prompts := d.Events(request.Session, deck.KindPrompt); len(prompts) != 1 {
		t.Errorf("a denial's reason counts as a prompt: %+v", prompts)
	}
}

// A model outside Codex's catalog gets the tools that ask for permissions and wait for an answer.
func TestPermissionsAndAQuestionThatBlocks(t *testing.T) {
	d := newDesk(t)
	d.Serve()
	console := d.Open("-m", "scripted")
	wants := func(reason string) model.Action {
		return responses.Call("request_permissions", object{"reason": reason, "permissions": object{
			"network": object{"enabled": true}, "file_system": object{"write": []string{d.Path("../.ssh")}},
		}})
	}
	script := console.Prompt(wants("First"), wants("Second"))
	request := d.awaitRequest("request_permissions")
	if request.Summary != "network access, write "+d.Path("../.ssh")+", for this turn" || !request.Danger || request.Description != "First" {
		t.Errorf("the request is %+v", request)
	}
	d.answer(request, deck.Answer{Decision: deck.Deny})
	d.grant(d.awaitRequest("request_permissions"), "for this session")
	if results := d.AwaitResults(script, 2); strings.Contains(results[0].Text, "true") || !strings.Contains(results[1].Text, `"scope":"session"`) {
		t.Errorf("the model has %+v", results)
	}
	d.AwaitDone(request.Session, model.Finished)

	console.PressUntil("BTab", func() bool { return console.Shows("Plan mode") })
	script = console.Prompt(model.Ask{{Text: "Which size?", Options: []string{"Small", "Large"}}}, model.Say("Planned."))
	request = d.awaitRequest("request_user_input")
	console.AwaitScreen("Take Large")
	d.answer(request, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"Large"}}})
	d.AwaitHeard(script, `{"q0":{"answers":["Large"]}}`)
	d.AwaitSession(request.Session, "done in plan mode", func(s deck.SessionDetail) bool { return s.Reply == "Planned." && s.Mode == "plan" })
}

func TestAQuestionThatDoesNotBlock(t *testing.T) {
	d := newDesk(t)
	d.Serve()
	console := d.Open()
	ask, unanswered := model.Ask{{Text: "Which size?", Options: []string{"Small", "Large"}}}, make(model.Gate)
	console.Prompt(ask, unanswered)
	request := d.AwaitRequest()
	close(unanswered)
	d.AwaitStatus(request.ID, deck.Withdrawn)

	d.awaitTurns(console, 1)
	answered := make(model.Gate)
	script := console.Prompt(ask, answered)
	request = d.AwaitRequest()
	d.AwaitAsked(script, 2)
	console.AwaitScreen("to answer")
	console.PressUntil("S-Left", func() bool { return console.Shows("1. Small") })
	console.PressUntil("Enter", func() bool { return !console.Shows("1. Small") })
	console.AwaitScreen("↳")
	close(answered) // Codex takes an answer between two of the model's responses.
	d.AwaitHeard(script, `"answer":"Small"`)
	d.AwaitStatus(request.ID, deck.AtTerminal)
	d.AwaitDone(request.Session, model.Finished)

	declined := make(model.Gate)
	script = console.Prompt(ask, model.Together{declined, model.Shell("touch next")})
	request = d.AwaitRequest()
	d.AwaitAsked(script, 2)
	d.Deckctl("deny", request.ID, "--reason", "You choose")
	close(declined)
	d.answer(d.awaitRequest("Bash"), deck.Answer{Decision: deck.Allow}) // The turn cannot end before this.
	d.AwaitHeard(script, "You choose")
	d.AwaitStatus(request.ID, deck.Delivered)
	d.awaitTurns(console, 3)

	script = console.Prompt(ask, make(model.Gate))
	request = d.AwaitRequest()
	d.AwaitAsked(script, 2)
	d.Deckctl("answer", request.ID, "Large")
	console.Press("Escape")
	d.AwaitStatus(request.ID, deck.Unconfirmed)
}

func TestMCP(t *testing.T) {
	d := newDesk(t)
	d.addShop()
	d.Serve()
	form := responses.Call("mcp__shop__order", object{"message": "Your order", "requestedSchema": object{
		"type": "object", "required": []string{"count", "size"}, "properties": object{
			"count": object{"type": "integer"}, "gift": object{"type": "boolean"}, "note": object{"type": "string"},
			"size": object{"type": "string", "oneOf": []object{{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}}},
		},
	}})
	link := responses.Call("mcp__shop__order", object{"mode": "url", "message": "Sign in to the shop", "url": "https://shop.invalid/", "elicitationId": "1"})
	console := d.Open()
	script := console.Prompt(form, form, link)

	request := d.awaitRequest("mcp__shop__order")
	if request.Kind != deck.PermissionRequest || !strings.Contains(request.Input, "Your order") {
		t.Errorf("the request is %+v", request)
	}
	d.answer(request, deck.Answer{Decision: deck.Deny})
	d.grant(d.awaitRequest("mcp__shop__order"), "for this session")
	if request = d.awaitRequest("mcp__shop__form"); request.Kind != deck.QuestionRequest || request.Summary != "Your order" || len(request.Questions) != 4 {
		t.Fatalf("the request is %+v", request)
	}
	d.WantRefused("a number", "answer", request.ID, "three", "Yes", "None", "Large")
	if !request.Questions[3].Closed || request.Questions[2].Closed {
		t.Errorf("the questions are %+v", request.Questions)
	}
	d.answer(request, deck.Answer{Decision: deck.Allow, Answers: [][]string{{"3"}, {"Yes"}, {"(leave empty)"}, {"Large"}}})
	if got := strings.ReplaceAll(d.AwaitResults(script, 2)[1].Text, `\`, ""); !strings.Contains(got, `{"count":3,"gift":true,"size":"l"}`) {
		t.Errorf("the MCP server got %s", got)
	}

	// The grant spares the third call its approval. Its link is not deckd's to handle, and so stays the terminal's.
	d.awaitWaiting(request.Session, "permission prompt")
	console.AwaitScreen("Sign in to the shop")
	if results := script.Results(); len(results) != 2 {
		t.Errorf("something has answered: %+v", results)
	}
	console.PressUntil("Escape", func() bool { return !console.Shows("Sign in to the shop") })
	d.AwaitResults(script, 3)
	d.AwaitDone(request.Session, model.Finished)
	d.wantNoProblems()
}
