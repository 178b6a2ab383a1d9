//go:build unix

package tasks_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// awkwardText would not survive a shell, a trim or an escape.
const awkwardText = "  Make `answer.txt` say \"right\" & <nothing> else; $house isn't a variable.\n\n\tÜber 100% \\n\n"

func wantNothingLeft(l *lab.Lab) {
	l.T.Helper()
	if live := lab.Call(l, ops.ListSessions, ops.SessionFilter{}); len(live) > 0 {
		l.T.Errorf("the board still has %+v", live)
	}
	inbox := lab.Call(l, ops.Inbox, ops.None{})
	if len(inbox.Requests) > 0 || slices.ContainsFunc(inbox.Notices, func(n deck.Notice) bool { return n.Session != "" }) {
		l.T.Errorf("the inbox has %+v", inbox)
	}
}

func TestATaskFailsVerifyIsRejectedAndIsApproved(t *testing.T) {
	t.Parallel()
	for workerName, reviewerName := range map[string]string{"claude": "codex", "codex": "opencode", "opencode": "claude"} {
		t.Run(workerName+" reviewed by "+reviewerName, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			worker, reviewer := newVendor(l, workerName), newVendor(l, reviewerName)
			reviewer.permitAll()
			furnish(l, worker, reviewer)
			settings := l.Read(worker.settings) + l.Read(reviewer.settings)
			l.Deckd()
			l.Deckctl("rules", "add", "allow", "touch *", "--everywhere")

			const aside, objection = "Between us, I guessed.", "It has no reasons."
			rejecting, approving := reviewer.prying(l, objection+"\nVERDICT: REJECT"), reviewer.Script(model.Say("Sound.\n\n**VERDICT: APPROVE**"))
			work := worker.Script(
				worker.propose("Seen at work"), model.Say(aside),
				model.Write{Path: "answer.txt", Text: "right\n"}, model.Say("Fixed. "+rejecting.Cue+"\nVERDICT: APPROVE"),
				model.Write{Path: "reasons.txt", Text: "because\n"}, model.Say("Explained. "+approving.Cue),
			)
			task := l.StartTask(deck.NewTask{
				Title: "Answer", Prompt: awkwardText + work.Cue, Casting: deck.Casting{Agent: workerName}, Reviewer: deck.Casting{Agent: reviewerName},
				Verify: "grep -q right answer.txt || { echo no answer $((6*7)); exit 1; }",
			})
			task = l.AwaitTaskStatus(task.ID, deck.TaskDone)

			story := slices.DeleteFunc(lab.TaskStory(task), func(kind string) bool { return strings.HasPrefix(kind, "task.") })
			if want := strings.Fields(`worker.started worker.finished verify.failed worker.finished verify.passed reviewer.started review.rejected
				worker.finished verify.passed reviewer.started review.approved`); !slices.Equal(story, want) {
				t.Fatalf("its events are %q, want %q", story, want)
			}
			first, second := task.Reviews[0], task.Reviews[1]
			if head := l.GitIn(l.Work, "rev-parse", task.Branch); task.Approved != head || second.Commit != head || first.Commit == head {
				t.Errorf("the branch is at %s, and %s is approved after %+v", head, task.Approved, task.Reviews)
			}
			if first.Session == second.Session || first.Agent != reviewerName {
				t.Errorf("the reviews are %+v", task.Reviews)
			}
			for _, text := range []string{awkwardText, "no answer 42", objection} {
				if !strings.Contains(work.Heard(), text) {
					t.Errorf("the worker has not heard %q", text)
				}
			}
			for _, review := range []*model.Script{rejecting, approving} {
				if body := review.LongestBody(); !strings.Contains(review.Heard(), awkwardText) || strings.Contains(body, aside) || strings.Contains(body, "no answer 42") {
					t.Errorf("a reviewer lacks the task's text, or has the worker's conversation: %s", review.Heard())
				}
			}
			wantNothingLeft(l)

			reviewer.wantOnlyRead(l, rejecting)
			wantProposal(l, "Seen at work", "the worker of task 1")
			if !strings.Contains(work.LongestBody(), houseRule) {
				t.Error("the worker lacks the project's instructions")
			}
			l.AwaitFile(filepath.Join(l.Dir, "ran."+workerName+"."+filepath.Base(task.Worktree)))
			files := l.GitIn(task.Worktree, "diff", "--name-only", "main") + l.GitIn(task.Worktree, "status", "--porcelain", "--ignored")
			if files != "answer.txt\nreasons.txt" || l.Read(worker.settings)+l.Read(reviewer.settings) != settings {
				t.Errorf("the user's settings have changed, or the work is more than it should be: %q", files)
			}
		})
	}
}

func TestAPersonsStopBlocksATaskAndTheirMessageTakesItOn(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	work := claude.Script(model.Shell("mkfifo pipe"))
	task := l.StartTask(deck.NewTask{Title: "Look", Prompt: work.Cue, Workspace: deck.InScratch, Casting: deck.Casting{Agent: "claude"}})
	l.AwaitRequest() // All but an edit still asks.
	l.Deckctl("stop", task.Session)
	if blocked := l.AwaitTaskStatus(task.ID, deck.TaskBlocked); blocked.Cause != deck.CauseStopped {
		t.Errorf("it is blocked by %s: %s", blocked.Cause, blocked.Reason)
	}
	instead := claude.Script(model.Write{Path: "found.txt", Text: "it\n"}, model.Say(""))
	lab.Call(l, ops.SendChat, ops.ChatMessage{SessionRef: ops.SessionRef{ID: task.Session}, Text: instead.Cue})
	l.AwaitTask(task.ID, "it to go on", func(t deck.TaskDetail) bool { return t.Status != deck.TaskBlocked })
	l.AwaitTaskStatus(task.ID, deck.TaskDone)
	l.AwaitFile(filepath.Join(task.Worktree, "found.txt"))
	wantNothingLeft(l)
}

func TestAWorkerWaitsOutAPlanLimit(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	codex := l.Codex()
	l.Deckd()
	var once sync.Once
	times := make(chan time.Time, 2)
	work := codex.Script(model.Decide(func() model.Action {
		action, at := model.Action(model.Say("At last.")), time.Now()
		once.Do(func() {
			action, at = model.Fail(429), at.Add(3*time.Second).Truncate(time.Second)
			for name, value := range map[string]string{"used-percent": "100", "window-minutes": "300", "reset-at": strconv.FormatInt(at.Unix(), 10)} {
				codex.SetHeader("x-codex-primary-"+name, value)
			}
		})
		times <- at
		return action
	}))
	task := l.StartTask(deck.NewTask{Title: "Wait", Prompt: work.Cue, Workspace: deck.InScratch, Casting: deck.Casting{Agent: "codex"}})
	task = l.AwaitTask(task.ID, "it to wait", func(t deck.TaskDetail) bool { return slices.Contains(lab.TaskStory(t), "task.waiting") })
	if wait := time.Until(task.WaitsUntil); wait < 2*time.Minute { // A deckd that heard late of the reset goes by the error's minute.
		time.Sleep(wait)
	}
	task = l.AwaitTaskStatus(task.ID, deck.TaskDone)
	if reset, again := <-times, <-times; again.Before(reset) || task.Result != "At last." {
		t.Errorf("it asked again at %s for a reset at %s, and ended with %q", again, reset, task.Result)
	}
	wantNothingLeft(l)
}
