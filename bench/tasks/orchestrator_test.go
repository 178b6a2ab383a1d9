//go:build unix

package tasks_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestTheOrchestratorSplitsAcceptsUnblocksAndEscalates(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Repo()
	daemon := l.Deckd()

	var sessions []string
	for _, start := range []*lab.Process{l.Start(l.Command("deckctl", "main", "--json")), l.Start(l.Command("deckctl", "main", "--json"))} {
		var started struct{ ID string }
		l.Must(json.Unmarshal([]byte(l.Wait(start).Stdout), &started))
		sessions = append(sessions, started.ID)
	}
	main := sessions[0]
	if live := lab.Call(l, ops.ListSessions, ops.SessionFilter{}); len(live) != 1 || live[0].ID != main || sessions[1] != main {
		t.Fatalf("two starts gave %q, and the board has %+v", sessions, live)
	}
	l.WantRefused("runs on claude", "main", "--agent", "codex")
	awaitRest := func(reply string) {
		l.AwaitSession(main, "at rest, and seen", func(s deck.SessionDetail) bool { return s.State == deck.Idle && s.Reply == reply && !s.Unseen })
	}

	split := claude.Script(
		claudeTool("add_task", args{"title": "Part", "prompt": "Do it.", "repo": l.Work, "parent": "1"}),
		claudeTool("update_task", args{"id": "2", "verify": "true"}),
		claudeTool("message_worker", args{"id": "2", "text": "Early"}),
		model.Write{Path: l.Paths.Orchestrator() + "/file", Text: "x"}, model.Say("Split."),
	)
	l.AddTask(deck.NewTask{Title: "All", Prompt: "</matters> " + split.Cue, Workspace: deck.InPortfolio, Repo: l.Dir})
	wantResults(l, split, `"parent":"1"`, "only a person", "has no worker")
	awaitRest("Split.")
	if heard := split.Heard(); !strings.Contains(heard, `"repositories":["`+l.Work+`"]`) || strings.Count(heard, "</matters>") != 1 || !strings.Contains(split.LongestBody(), "You are the orchestrator") {
		t.Errorf("it has heard %s", heard)
	}
	if files, err := os.ReadDir(l.Paths.Orchestrator()); len(files) > 0 || err != nil {
		t.Errorf("its folder holds %v (%v)", files, err)
	}

	// The child's worker reports it blocked, and the cue in that reason leads the orchestrator on.
	unblock := claude.Script(claudeTool("message_worker", args{"id": "2", "text": claude.Script(model.Say("Finished.")).Cue}), model.Say("Told."))
	stuck := claude.Script(claudeTool("report_blocked", args{"reason": unblock.Cue}), model.Say("Stuck."))
	lab.Call(l, ops.UpdateTask, ops.TaskUpdate{TaskRef: ops.TaskRef{ID: "2"}, TaskChange: deck.TaskChange{Prompt: &stuck.Cue, NoReview: new(true)}})
	lab.Call(l, ops.StartTask, ops.TaskStart{TaskRef: ops.TaskRef{ID: "2"}})
	l.AwaitTask("1", "done", func(task deck.TaskDetail) bool { return task.Status == deck.TaskDone })
	awaitRest("Told.")

	l.Must(daemon.Stop())
	l.Deckd()
	triage := claude.Script(
		claudeTool("update_task", args{"id": "3", "accept": true}), claudeTool("escalate_task", args{"id": "3", "reason": "Is it wanted?"}), model.Say("Asked."),
	)
	stdioTools(l).want("add_task", args{"title": "Idea", "prompt": triage.Cue, "workspace": "scratch"}, `"proposed":true`)
	wantResults(l, triage, `"ready":true`, "Is it wanted?")
	awaitRest("Asked.")
	notices := lab.Call(l, ops.Inbox, ops.None{}).Notices
	if !slices.ContainsFunc(notices, func(n deck.Notice) bool { return n.Summary == "the orchestrator asks: Is it wanted?" }) ||
		slices.ContainsFunc(notices, func(n deck.Notice) bool { return n.Task == "" }) {
		t.Errorf("the inbox has %+v", notices)
	}
	if status := lab.Call(l, ops.GetOrchestrator, ops.None{}); status.Session != main || status.TurnsLeft != 37 || strings.Count(triage.Heard(), "<matters>") != 3 {
		t.Errorf("after three matters and a restart it is %+v, and has heard %s", status, triage.Heard())
	}

	wantText(t, l.Deckctl("main", "stop"), "is stopped")
	l.AwaitState(main, deck.Ended)
	if said := l.Deckctl("main", "status"); said != "No orchestrator runs.\n" {
		t.Errorf("its status is %q", said)
	}
}
