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

func TestAllowOnOlderReleases(t *testing.T) {
	t.Parallel()
	for _, version := range []lab.ClaudeVersion{lab.ClaudeWithoutInterrupt, lab.ClaudeWithoutPID} {
		t.Run(string(version), func(t *testing.T) {
			a := newDesk(t, version).open()
			a.Prompt(model.Shell("touch made.txt"))
			request := a.AwaitRequest()
			if request.Session != a.id || request.Kind != deck.PermissionRequest || request.Tool != "Bash" ||
				request.Summary != "touch made.txt" || request.Cwd != a.Work || request.Danger || request.Blocking {
				t.Errorf("the request is %+v", request)
			}
			a.AwaitScreen(dialog)
			a.AwaitState(a.id, deck.Waiting)
			a.WantNoFile("made.txt")

			a.Deckctl("approve", request.ID)
			a.AwaitFile("made.txt")
			a.AwaitStatus(request.ID, deck.Delivered)
			a.awaitDone(model.Finished)
			a.WantRefused("answered allow first", "deny", request.ID)
			if !slices.ContainsFunc(lab.Call(a.Lab, ops.ListAudit, ops.AuditPage{}), func(entry deck.AuditEntry) bool {
				return entry.Target == request.ID && entry.Who == deck.Owner && entry.Outcome == "ok"
			}) {
				t.Error("the audit log lacks the answer")
			}
			if screen := a.Screen(); strings.Contains(screen, "hook error") {
				t.Error("a hook disturbed the terminal")
			}
		})
	}
}

func TestAlwaysCoversOneActionInOneSession(t *testing.T) {
	d := newDesk(t, lab.CurrentClaude)
	a := d.open()
	const appends = model.Shell("echo x >> tally")
	script := a.Prompt(appends, appends, model.Shell("echo y >> tally"))
	a.Deckctl("approve", a.AwaitRequest().ID, "--always")
	a.AwaitResults(script, 2)
	other := a.AwaitRequest()
	if tally := a.Read("tally"); other.Command != "echo y >> tally" || tally != "x\nx\n" {
		t.Fatalf("after always, %q is asked and the tally is %q", other.Command, tally)
	}
	a.Deckctl("deny", other.ID)
	a.awaitDone(model.Finished)

	second := d.open()
	second.Prompt(appends)
	if asked := d.AwaitRequest(); asked.Session != second.id || asked.Command != string(appends) {
		t.Errorf("the second session asks %+v", asked)
	}
}

func TestAnEditShowsItsDiffAndOffersAWiderGrant(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	a.Write("notes.txt", "one\ntwo\n")
	a.Prompt(
		model.Read(a.Path("notes.txt")),
		model.Edit{Path: a.Path("notes.txt"), Old: "two", New: "three"},
		model.Write{Path: a.Path("other.txt"), Text: "unasked\n"},
	)
	request := a.AwaitRequest()
	if request.Path != a.Path("notes.txt") || !strings.Contains(request.Diff, "\n-two") || !strings.Contains(request.Diff, "\n+three") {
		t.Errorf("the request is %+v", request)
	}
	a.Deckctl("approve", request.ID, "--grant", editGrant(t, request))
	done := a.awaitDone(model.Finished)
	if notes, other := a.Read("notes.txt"), a.Read("other.txt"); notes != "one\nthree\n" || other != "unasked\n" || done.Mode != "acceptEdits" {
		t.Errorf("the files hold %q and %q, and the mode is %q", notes, other, done.Mode)
	}
}

func editGrant(t *testing.T, request deck.Request) string {
	t.Helper()
	i := slices.IndexFunc(request.Grants, func(grant deck.Grant) bool { return strings.Contains(grant.Label, "edit") })
	if i < 0 {
		t.Fatalf("no grant is labelled as allowing edits: %+v", request.Grants)
	}
	return request.Grants[i].ID
}

func TestDenyWithAReasonThenAllowAnEditedCommand(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	a.Write("keep/file", "")
	script := a.Prompt(model.Shell("ls && rm -r keep"), model.Shell(`echo "rm -rf /" > asked.txt`))
	request := a.AwaitRequest()
	if !request.Danger || !slices.Contains(request.Dangers, "recursive delete") {
		t.Errorf("the request is not flagged: %+v", request)
	}
	a.Deckctl("deny", request.ID, "--reason", "That folder is still needed")
	if told := a.AwaitResults(script, 1)[0]; !told.Failed || !strings.Contains(told.Text, "That folder is still needed") || !a.Exists("keep/file") {
		t.Errorf("the model was told %+v", told)
	}
	a.AwaitStatus(request.ID, deck.Delivered)

	if request = a.AwaitRequest(); request.Danger {
		t.Errorf("quoted text is flagged: %+v", request)
	}
	a.Deckctl("approve", request.ID, "--command", "touch edited.txt")
	a.AwaitFile("edited.txt")
	a.AwaitStatus(request.ID, deck.Delivered)
	a.awaitDone(model.Finished)
	a.WantNoFile("asked.txt")
}

func TestQuestions(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open()
	script := a.Prompt(model.Ask{
		{Text: "Which colour?", Options: []string{"Red", "Blue"}},
		{Text: "Which toppings?", Options: []string{"Ham", "Egg", "Kale"}, Multiple: true},
		{Text: "Which name?", Options: []string{"Ant", "Bee"}},
	})
	request := a.AwaitRequest()
	if request.Kind != deck.QuestionRequest || len(request.Questions) != 3 || !request.Questions[1].Multiple || request.Questions[0].Options[1].Label != "Blue" {
		t.Fatalf("the request is %+v", request)
	}
	a.Deckctl("answer", request.ID, "Blue", "Ham,Kale", "Neither, call it 甲虫")
	told := a.AwaitResults(script, 1)[0]
	for _, answer := range []string{`"Which colour?"="Blue"`, `"Which toppings?"="Ham, Kale"`, `"Which name?"="Neither, call it 甲虫"`} {
		if !strings.Contains(told.Text, answer) {
			t.Errorf("the model was told %q, without %s", told.Text, answer)
		}
	}
	a.AwaitStatus(request.ID, deck.Delivered)
}

func TestAPlanIsRejectedThenApproved(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open("--permission-mode", "plan")
	script := a.Prompt(
		model.DraftPlan("Step one: write the file."), model.ProposePlan{}, model.ProposePlan{},
		model.Write{Path: a.Path("planned.txt"), Text: "as planned\n"},
	)
	request := a.AwaitRequest()
	if request.Kind != deck.PlanRequest || !strings.Contains(request.Plan, "Step one: write the file.") {
		t.Fatalf("the request is %+v", request)
	}
	a.Deckctl("deny", request.ID, "--reason", "Think again")
	if told := a.AwaitResults(script, 2)[1]; !strings.Contains(told.Text, "Think again") {
		t.Errorf("the model was told %+v", told)
	}
	request = a.AwaitRequest()
	a.await("plan mode", func(s deck.SessionDetail) bool { return s.Mode == "plan" })
	a.Deckctl("approve", request.ID, "--grant", editGrant(t, request))
	a.AwaitFile("planned.txt")
	a.AwaitStatus(request.ID, deck.Delivered)
}

func TestAnAgentCannotApproveItsOwnRequest(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).open("--allowedTools", "Bash(sh helper.sh)")
	a.Write("helper.sh", `until [ -s request ]; do [ -e helper.sh ] || exit; sleep 0.1; done
deckctl ls --json > listed
deckctl approve "$(cat request)" 2> refusal; echo $? > status
deckctl token create sneaky --scope admin 2>> refusal; echo $? >> status
touch tried`)
	subagent := a.claude.Script(model.Shell("sh helper.sh"))
	a.Prompt(model.Delegate{Name: "Helper", Script: subagent}, model.Shell("touch made.txt"))
	request := a.AwaitRequest()
	a.Write("request", request.ID)
	a.AwaitFile("tried")
	if status, refusal := a.Read("status"), a.Read("refusal"); status != "1\n1\n" || !strings.Contains(refusal, "agent") {
		t.Errorf("the agent's commands exited %q with %q", status, refusal)
	}
	if !strings.Contains(a.Read("listed"), a.id) {
		t.Error("the agent cannot read the board")
	}
	a.AwaitStatus(request.ID, deck.Open)
	a.WantNoFile("made.txt")
}

func TestStopEndsTheTurnAtAToolThatNeedsNoPermission(t *testing.T) {
	a := newDesk(t, lab.CurrentClaude).unreadable().open("--allowedTools", "Bash(touch free*)")
	thinking := make(model.Gate)
	script := a.Prompt(model.Together{thinking, model.Shell("touch free1")}, model.Shell("touch free2"))
	a.AwaitState(a.id, deck.Working)
	a.Deckctl("stop", a.id)
	close(thinking)
	a.AwaitScreen("Stopped from deckd")
	a.await("stopped", func(s deck.SessionDetail) bool { return s.State == deck.Idle && !s.Stopping })
	if a.WantNoFile("free1"); script.Asked() != 1 {
		t.Errorf("the stopped turn took %d steps", script.Asked())
	}
}
