package conformance

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestAllowThenAlwaysThenDeny(t *testing.T) {
	eachAgentThat(t, answersItself, func(t *testing.T, d *desk) {
		const (
			appends = model.Shell("echo x >> tally")
			removes = model.Shell("ls && rm -r keep")
			reason  = "That folder is still needed"
		)
		d.Write("keep/file", "")
		script := d.prompt(appends, appends, appends, removes)

		once := d.awaitCommand(appends)
		d.AwaitState(d.id, deck.Waiting)
		if once.Session != d.id || once.Kind != deck.PermissionRequest || once.Tool == "" || once.Cwd != d.Work ||
			!strings.Contains(once.Command, string(appends)) || once.Danger || once.Blocking {
			t.Errorf("the request is %+v", once)
		}
		d.WantNoFile("tally")
		d.Deckctl("approve", once.ID)
		d.AwaitStatus(once.ID, deck.Delivered)
		d.WantRefused("answered allow first", "deny", once.ID)

		always := d.awaitCommand(appends)
		if tally := d.Read("tally"); tally != "x\n" {
			t.Errorf("after one allow, the tally is %q", tally)
		}
		d.Deckctl("approve", always.ID, "--always")

		denied := d.awaitCommand(removes)
		if tally := d.Read("tally"); tally != "x\nx\nx\n" || !denied.Danger || !slices.Contains(denied.Dangers, "recursive delete") {
			t.Errorf("after always, the tally is %q and the request is %+v", tally, denied)
		}
		d.Deckctl("deny", denied.ID, "--reason", reason)
		d.AwaitHeard(script, reason)
		d.AwaitStatus(denied.ID, deck.Delivered)
		d.AwaitDone(d.id, model.Finished)
		d.awaitNoDialog()
		if !d.Exists("keep/file") {
			t.Error("the denied command ran")
		}
	})
}

func TestQuestion(t *testing.T) {
	eachAgentThat(t, answersItself, func(t *testing.T, d *desk) {
		const freeText = "Neither, call it 甲虫"
		// Some agents ask without waiting, so the turn is kept from ending.
		answered := make(model.Gate)
		script := d.prompt(model.Ask{
			{Text: "Which colour?", Options: []string{"Crimson", "Indigo"}},
			{Text: "Which name?", Options: []string{"Ant", "Bee"}},
		}, model.Together{answered, model.Shell("touch next")})
		request := d.AwaitRequest()
		d.AwaitState(d.id, deck.Waiting)
		if request.Kind != deck.QuestionRequest || len(request.Questions) != 2 || request.Questions[1].Text != "Which name?" ||
			len(request.Questions[0].Options) != 2 || request.Questions[0].Options[1].Label != "Indigo" {
			t.Fatalf("the request is %+v", request)
		}
		d.Deckctl("answer", request.ID, "Indigo", freeText)
		close(answered)
		d.Deckctl("approve", d.awaitCommand("touch next").ID) // The turn cannot end before this.
		d.AwaitStatus(request.ID, deck.Delivered)
		_, heard, _ := strings.Cut(d.AwaitHeard(script, freeText), script.Cue) // The agent's instructions come before.
		if !strings.Contains(heard, "Indigo") || strings.Contains(heard, "Crimson") {
			t.Errorf("the model heard %q", heard)
		}
		d.AwaitDone(d.id, model.Finished)
	})
}

func TestDialogsAreAnsweredByKeys(t *testing.T) {
	eachAgentThat(t, takesKeys, func(t *testing.T, d *desk) {
		const (
			appends = model.Shell("echo x >> tally")
			removes = model.Shell("ls && rm -r keep")
		)
		d.Write("keep/file", "")
		script := d.prompt(model.Ask{{Text: "Which colour?", Options: []string{"Crimson", "Indigo"}}}, appends, appends, removes)
		d.Deckctl("answer", d.AwaitRequest().ID, "Indigo")
		if told := d.AwaitResults(script, 1)[0]; !strings.Contains(told.Text, "Indigo") {
			t.Errorf("the model was told %+v", told)
		}

		// The second dialog looks just like the first, and needs an answer of its own.
		for _, tally := range []string{"", "x\n"} {
			once := d.awaitCommand(appends)
			if once.Kind != deck.DialogRequest || once.Danger || d.Exists("tally") && d.Read("tally") != tally {
				t.Errorf("the request is %+v, or its command has run", once)
			}
			d.Deckctl("approve", once.ID)
			d.AwaitStatus(once.ID, deck.Delivered)
			d.WantRefused("first", "deny", once.ID)
		}

		denied := d.awaitCommand(removes)
		if tally := d.Read("tally"); tally != "x\nx\n" || !slices.Contains(denied.Dangers, "recursive delete") {
			t.Errorf("the tally is %q and the request is %+v", tally, denied)
		}
		d.Deckctl("deny", denied.ID)
		d.AwaitStatus(denied.ID, deck.Delivered)
		d.awaitCutShort("a denial")
		if !d.Exists("keep/file") {
			t.Error("the denied command ran")
		}
	})
}

func TestAnswerAtTheTerminal(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		watcher := d.Watch(ops.StreamOptions{})
		command := d.Blocker("long")
		script := d.prompt(command)
		request := d.awaitCommand(command)
		d.Eventually(func() error { return lab.Unless(watcher.Shows(request.ID), "the stream lacks the request") })
		d.PressUntil(d.allowKey, func() bool { return !d.Shows(d.dialog) })

		// The command still runs, and the request has left every surface.
		d.AwaitFile("long.started")
		d.AwaitStatus(request.ID, deck.AtTerminal)
		d.Eventually(func() error { return lab.Unless(!watcher.Shows(request.ID), "the stream keeps the request") })
		if open := lab.JSON[[]deck.Request](d.Lab, "inbox", "--json"); len(open) > 0 {
			t.Errorf("the inbox holds %+v", open)
		}
		d.await("running", func(s deck.SessionDetail) bool {
			return s.Activity == deck.Running && (s.Tool == request.Tool || request.Kind == deck.DialogRequest)
		})
		d.WantRefused("at the terminal", "deny", request.ID)
		d.Write("long.release", "")
		if told := d.AwaitResults(script, 1)[0]; told.Failed {
			t.Errorf("the late deny reached the command: %+v", told)
		}
		d.AwaitDone(d.id, model.Finished)

		d.prompt(model.Shell("touch unwanted"))
		request = d.awaitCommand("touch unwanted")
		d.PressUntil("Escape", func() bool { return !d.Shows(d.dialog) })
		d.await("idle after Esc in the dialog", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.Requests == 0 })
		d.WantRefused("settled", "approve", request.ID)
		d.WantNoFile("unwanted")
	})
}

func TestARequestOutlivesDeckd(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.prompt(model.Shell("echo x >> tally"))
		request := d.awaitCommand("echo x >> tally")
		answer := func() (deck.Request, error) {
			return client.Call(client.WithKey(t.Context(), "one-press"), d.Client, ops.AnswerRequest,
				ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: deck.Answer{Decision: deck.Allow}})
		}
		d.daemon.Kill()
		if _, err := answer(); err == nil {
			t.Fatal("a dead deckd took the answer")
		}
		d.Deckd()
		for range 3 {
			if outcome, err := answer(); err != nil || outcome.Answer == nil || outcome.Answer.Decision != deck.Allow {
				t.Fatalf("the resent answer gives %+v, %v", outcome, err)
			}
		}
		d.AwaitDone(d.id, model.Finished)
		d.AwaitStatus(request.ID, deck.Delivered)
		d.wantOneRow()
		if tally := d.Read("tally"); tally != "x\n" {
			t.Errorf("the tally is %q", tally)
		}
		for _, kind := range []deck.Kind{deck.KindPrompt, deck.KindToolStart, deck.KindRequest, deck.KindAnswer} {
			if events := d.Events(d.id, kind); len(events) != 1 {
				t.Errorf("the timeline has %d %s events, want 1", len(events), kind)
			}
		}
	})
}
