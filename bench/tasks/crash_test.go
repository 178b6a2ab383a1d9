package tasks_test

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// actors/task cuts the power around every single commit. Here the kill, the agent and git are real.
func TestKillingDeckdAtEachTransitionLosesNoTaskAndStartsNoSecondWorker(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Repo()
	daemon := l.Deckd()

	// Each message cues a script of its own, so one that is sent again starts that again.
	writes := func(name, then string) *model.Script {
		return claude.Script(model.Shell("touch "+name), model.Say("Done. "+then))
	}
	approve := claude.Script(model.Say("VERDICT: APPROVE"))
	reject := claude.Script(model.Say(writes("third", approve.Cue).Cue + "\nVERDICT: REJECT"))
	verify := "test -f second || { echo " + writes("second", reject.Cue).Cue + "; exit 1; }"
	task := l.AddTask(deck.NewTask{Title: "Three files", Prompt: writes("first", "").Cue, Verify: verify, Mode: deck.YoloAccess})
	lab.Call(l, ops.SetScheduler, deck.ScheduleChange{Enabled: new(true)})

	course := func(task deck.TaskDetail) []string {
		return slices.DeleteFunc(lab.TaskStory(task), func(kind string) bool { return strings.HasSuffix(kind, ".retried") })
	}
	for !task.Status.Finished() && task.Status != deck.TaskBlocked {
		before := len(course(task))
		task = l.AwaitTask(task.ID, "its next transition", func(now deck.TaskDetail) bool { return len(course(now)) > before })
		daemon.Kill()
		daemon = l.Deckd()
	}
	task = l.AwaitTaskStatus(task.ID, deck.TaskDone)

	want := "task.added task.started worker.started worker.finished verify.failed worker.finished verify.passed " +
		"reviewer.started review.rejected worker.finished verify.passed reviewer.started review.approved task.done"
	if got := strings.Join(course(task), " "); got != want {
		t.Errorf("its course was\n%s, want\n%s", got, want)
	}
	workers := slices.DeleteFunc(lab.Call(l, ops.ListSessions, ops.SessionFilter{All: true}), func(s deck.Session) bool { return s.Cwd != task.Worktree })
	if len(workers) != 1 || workers[0].ID != task.Session {
		t.Errorf("the sessions in its worktree are %+v, want only %s", workers, task.Session)
	}
	if files := l.GitIn(l.Work, "diff", "--name-only", "main", task.Approved); files != "first\nsecond\nthird" || task.Approved != l.GitIn(l.Work, "rev-parse", task.Branch) {
		t.Errorf("the approved commit %s adds %q", task.Approved, files)
	}
	if live, trees := lab.Call(l, ops.ListSessions, ops.SessionFilter{}), l.GitIn(l.Work, "worktree", "list"); len(live) > 0 || strings.Count(trees, "\n") != 1 {
		t.Errorf("it has left the sessions %+v and the worktrees\n%s", live, trees)
	}
}
