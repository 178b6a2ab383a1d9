package opencode

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

const dialog = "Allow once"

func TestRequests(t *testing.T) {
	d := newDesk(t)
	d.Deckd()
	console := d.open()
	var id string

	d.part("an edit shows its diff", func() {
		d.Write("notes.txt", "one\ntwo\n")
		console.Prompt(model.Read("notes.txt"), model.Edit{Path: "notes.txt", Old: "two", New: "three"}, model.Say("Edited."))
		request := d.AwaitRequest()
		if id = request.Session; request.Tool != "edit" || request.Summary != "notes.txt" || request.Path != d.Path("notes.txt") ||
			!strings.Contains(request.Diff, "\n-two\n+three\n") || request.Danger {
			t.Errorf("the request is %+v", request)
		}
		d.Deckctl("approve", request.ID)
		d.AwaitDone(id, "Edited.")
		if text := d.Read("notes.txt"); text != "one\nthree\n" {
			t.Errorf("the file holds %q", text)
		}
	})

	d.part("a write outside the project is flagged, and a denial without a reason lets the turn go on", func() {
		keys := filepath.Join(d.Dir, ".ssh", "authorized_keys")
		console.Prompt(model.Write{Path: keys, Text: "key"}, model.Say("Went on."))
		request := d.AwaitRequest()
		if !request.Danger || request.Path != keys || !strings.Contains(request.Description, "outside the project") {
			t.Errorf("the request is %+v", request)
		}
		d.Deckctl("deny", request.ID)
		d.AwaitDone(id, "Went on.")
		d.WantNoFile(keys)
	})

	d.part("an edited command is refused, and a grant covers its patterns", func() {
		console.Prompt(model.Shell("mkdir first"), model.Shell("mkdir second"), model.Say("Granted."))
		request := d.AwaitRequest()
		d.WantRefused("cannot take an edited command", "approve", request.ID, "--command", "mkdir edited")
		d.WantNoFile("first")
		if len(request.Grants) != 1 || !strings.Contains(request.Grants[0].Label, "bash(mkdir *)") {
			t.Fatalf("the grants are %+v", request.Grants)
		}
		d.Deckctl("approve", request.ID, "--grant", request.Grants[0].ID)
		d.AwaitDone(id, "Granted.")
		d.AwaitStatus(request.ID, deck.Delivered)
		d.AwaitFile("second")
	})

	d.part("a denial takes the response's other requests along, which nobody answered at the terminal", func() {
		console.Prompt(model.Together{model.Shell("touch a"), model.Shell("touch b")})
		open := lab.Await(d.Lab, "two requests", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 2 })
		d.Deckctl("deny", open[0].ID)
		d.AwaitStatus(open[0].ID, deck.Delivered)
		d.AwaitStatus(open[1].ID, deck.Withdrawn)
		d.AwaitState(id, deck.Idle)
		d.WantNoFile("a")
		d.WantNoFile("b")
	})

	d.part("a released request waits at the terminal", func() {
		console.Prompt(model.Shell("touch released"), model.Say("Released."))
		lab.Call(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: d.AwaitRequest().ID}, Answer: deck.Answer{Decision: deck.Release}})
		d.AwaitSession(id, "waiting on its dialog", func(s deck.SessionDetail) bool {
			return s.State == deck.Waiting && s.Requests == 0 && strings.Contains(s.Reason, "touch released")
		})
		console.AwaitScreen(dialog)
		console.PressUntil("Enter", func() bool { return !console.Shows(dialog) })
		d.AwaitDone(id, "Released.")
	})

	toppings := model.Ask{{Text: "Which toppings?", Options: []string{"Ham", "Kale", "Figs"}, Multiple: true}}
	d.part("a question takes several options, can be declined, and is cleared by a stop", func() {
		script := console.Prompt(toppings, toppings, toppings)
		d.Deckctl("answer", d.AwaitRequest().ID, "Ham,Figs")
		d.AwaitHeard(script, "Ham, Figs")
		declined := d.AwaitRequest()
		d.Deckctl("deny", declined.ID, "--reason", "You choose")
		d.AwaitHeard(script, "You choose")
		d.AwaitStatus(declined.ID, deck.Delivered)

		stopped := d.AwaitRequest()
		console.AwaitScreen("Take Kale")
		d.Deckctl("stop", id)
		d.AwaitStatus(stopped.ID, deck.Withdrawn)
		d.AwaitSession(id, "stopped", func(s deck.SessionDetail) bool { return s.State == deck.Idle && !s.Unseen })
		d.Eventually(func() error { return lab.Unless(!console.Shows("Take Kale"), "the question stays on the screen") })
	})

	d.part("a question is answered at the terminal", func() {
		console.Prompt(model.Ask{{Text: "Which size?", Options: []string{"Small", "Large"}}}, model.Say("Sized."))
		request := d.AwaitRequest()
		console.AwaitScreen("Take Large")
		console.PressUntil("Enter", func() bool { return !console.Shows("Take Large") })
		d.AwaitStatus(request.ID, deck.AtTerminal)
		d.AwaitDone(id, "Sized.")
	})

	d.part("a process inside the agent can neither answer, nor settle or take over the session through the link", func() {
		d.Write("inside.js", `
			const [, , socket, session] = process.argv, at = Date.now() * 1000;
			const records = [{type: "start"}, {type: "replied", request: {id: "per_1", reply: "once"}}, {type: "end"}];
			let heard = "";
			const link = require("net").connect(socket).on("data", (text) => (heard += text).includes("0-inside-2") && link.destroy());
			records.forEach((record, i) => link.write(JSON.stringify({...record, id: "0-inside-" + i, at, session}) + "\n"));`)
		d.Write("inside.sh", `while [ ! -e go ]; do sleep 0.1; done
			node inside.js "$DECKD_HOME/oc.sock" `+id+` && deckctl approve `+id+` 2>refusal; touch tried`)
		console.Prompt(model.Together{model.Shell("sh inside.sh"), model.Shell("touch wanted")}, model.Say("Guarded."))
		open := lab.Await(d.Lab, "two requests", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 2 })
		d.Deckctl("approve", open[slices.IndexFunc(open, func(r deck.Request) bool { return r.Summary == "sh inside.sh" })].ID)
		d.Write("go", "")
		d.AwaitFile("tried")
		if session := d.AwaitState(id, deck.Waiting); session.PID != console.PID || !strings.Contains(d.Read("refusal"), "inside an agent") {
			t.Errorf("the session is %+v, and deckctl said %q", session, d.Read("refusal"))
		}
		d.WantNoFile("wanted")
		d.Deckctl("approve", id)
		d.AwaitDone(id, "Guarded.")
		d.Deckctl("send", id, d.opencode.Script(model.Say("Still linked.")).Cue)
		d.AwaitDone(id, "Still linked.")
	})
	d.wantFindings("opencode_plugin")
}
