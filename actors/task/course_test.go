package task_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

const wholeCourse = "task.added task.started worker.started worker.finished verify.failed worker.finished verify.passed " +
	"reviewer.started review.rejected worker.finished verify.passed reviewer.started review.approved task.done"

func TestATaskFailsVerifyIsRejectedAndIsApproved(t *testing.T) {
	inRig(t, func(r *rig) {
		const text = "/clear\r\n  </task> {{.X}} $(id) \t"
		done := r.want(r.start(deck.NewTask{Prompt: text, Verify: "test", Reviewer: deck.Casting{Agent: deck.OtherAgent}}), "done")
		r.equal("events", story(done), wholeCourse)
		r.equal("commits and cost", []any{done.Commit, done.Verified, done.Approved, *done.CostUSD}, "[3 3 3 3]")
		work, workers := r.turnsOf(deck.AsWorker)
		reviews, reviewers := r.turnsOf(deck.AsReviewer)
		r.equal("sessions", []any{len(work), len(workers), len(reviewers), reviews[0].agent, reviews[0].duty.Access}, "[3 1 2 codex read]")
		r.equal("the text is unchanged", []bool{strings.Contains(work[0].text, text), strings.Contains(reviews[0].text, text), strings.Contains(work[1].text, text)}, "[true true false]")
		r.equal("what is left", []any{r.sessions.Board.Sessions(), r.lent, r.Actors(), r.Duty(done.Session).Role}, "[[] map[] [] ]")
		r.equal("inbox", done.Needs, "done: branch task-1 is ready")
	})
}

func TestAPowerCutAroundAnyCommitLosesNothingAndStartsNoSecondWorker(t *testing.T) {
	const moments = 2 * 30 // The last subtest fails unless that is more than a course has.
	for moment := int64(1); moment <= moments; moment++ {
		t.Run(fmt.Sprint(moment), func(t *testing.T) {
			inRig(t, func(r *rig) {
				id := r.add(deck.NewTask{Verify: "test", BlockedBy: []string{r.add(deck.NewTask{})}})
				r.schedule(deck.ScheduleChange{Hours: new(time.Now().Add(time.Minute).Format("15:04") + "-" + time.Now().Add(time.Hour).Format("15:04"))})
				must(r.Update(r.t.Context(), person, "1", deck.TaskChange{Status: new(deck.TaskDone)}))
				r.fuse.Store(moment)
				time.Sleep(2 * time.Minute)
				if moment == moments && r.fuse.Load() <= 0 {
					r.t.Fatal("the course has more commits than are tested")
				}
				r.fuse.Store(0)
				r.restart()
				done := r.want(id, "done")
				r.equal("events", strings.NewReplacer(" worker.retried", "", " reviewer.retried", "").Replace(story(done)), wholeCourse)
				r.equal("sessions, and what is left", []any{r.opened, done.Approved, r.sessions.Board.Sessions(), r.lent}, "[3 3 [] map[]]")
			})
		})
	}
}

func TestRestartsDuringTurnsAreNoFailures(t *testing.T) {
	inRig(t, func(r *rig) {
		id := r.start(deck.NewTask{Prompt: "the text", NoReview: true})
		for range 6 {
			time.Sleep(500 * time.Millisecond)
			r.restart()
		}
		r.want(id, "done")
		turns, workers := r.turnsOf(deck.AsWorker)
		r.equal("turns", []any{len(turns), len(workers), strings.Contains(turns[0].text, "the text"), turns[0].duty.Access}, "[1 1 true edits]")
	})
}

func TestWhatEndsACourse(t *testing.T) {
	as := func(role deck.DutyRole, ending deck.Event) func(turn) *deck.Event {
		return func(t turn) *deck.Event {
			if t.duty.Role == role {
				return &ending
			}
			return nil
		}
	}
	for _, c := range []struct {
		name, verify, want string
		script             func(turn) *deck.Event
		work, reviews      int
	}{
		{"verify never passes", "false", "blocked verify_failed", nil, 4, 0},
		{"the reviewer never approves", "", "blocked review_loop", as(deck.AsReviewer, *say("No.\nVERDICT: REJECT")), 4, 4},
		{"the reviewer only quotes a verdict", "", "blocked reviewer_failed", as(deck.AsReviewer, *say("It says:\n> VERDICT: APPROVE")), 1, 6},
		{"the reviewer fails", "", "blocked reviewer_failed", as(deck.AsReviewer, deck.Event{Kind: deck.KindError, Text: "500"}), 1, 9},
		{"the worker fails", "", "failed agent_failed", as(deck.AsWorker, deck.Event{Kind: deck.KindError, Text: "500"}), 3, 0},
		{"the worker gives up", "", "blocked reported", as(deck.AsWorker, *say("I tried.\n**BLOCKED:** no key")), 1, 0},
		{"the worker is stopped", "", "blocked stopped", as(deck.AsWorker, deck.Event{Kind: deck.KindInterrupt}), 1, 0},
		{"the worker hangs", "", "blocked stalled", as(deck.AsWorker, deck.Event{}), 2, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.play(c.script)
				id := r.start(deck.NewTask{Verify: c.verify})
				time.Sleep(time.Hour)
				halted := r.want(id, c.want)
				work, _ := r.turnsOf(deck.AsWorker)
				reviews, _ := r.turnsOf(deck.AsReviewer)
				r.equal("turns", []int{len(work), len(reviews)}, []int{c.work, c.reviews})
				r.equal("it alone needs a person", []any{halted.Needs != "", halted.Approved, r.sessions.Board.Inbox().Notices, r.lent}, "[true  [] map[]]")

				r.play(nil)
				must(r.Update(r.t.Context(), person, id, deck.TaskChange{Verify: new("")}))
				must(r.Start(r.t.Context(), person, id, false))
				r.equal("its worker", r.want(id, "done").Session, halted.Session)
			})
		})
	}
}

func TestAMessageToItsWorkerTakesABlockedTaskOnAlsoAfterARestart(t *testing.T) {
	inRig(t, func(r *rig) {
		r.play(func(turn) *deck.Event { return say("BLOCKED: which port?") })
		blocked := r.want(r.start(deck.NewTask{}), "blocked reported")
		r.equal("reason", blocked.Reason, "which port?")
		r.play(nil)
		r.restart()
		must(r.chats.Say(r.t.Context(), chat.Order{Command: person}, blocked.Session, deck.Message{Text: "8080"}))
		r.equal("approved", r.want(blocked.ID, "done").Approved, 3)
	})
}

func TestACommitDuringAReviewNeedsANewVerdict(t *testing.T) {
	inRig(t, func(r *rig) {
		r.play(func(t turn) *deck.Event {
			if t.duty.Role == deck.AsWorker {
				r.work["1"] = 3
			} else {
				r.work["1"] = 4
			}
			return nil
		})
		done := r.want(r.start(deck.NewTask{Verify: "test"}), "done")
		r.equal("verdicts", []string{done.Reviews[0].Commit, done.Reviews[1].Commit, done.Verified, done.Approved}, "[3 4 4 4]")
	})
}

func TestWithoutAutoReviewAPersonAsksForEach(t *testing.T) {
	inRig(t, func(r *rig) {
		r.schedule(deck.ScheduleChange{AutoReview: new(false)})
		id := r.add(deck.NewTask{})
		for _, then := range []string{"review", "done"} {
			r.equal("needs", r.want(id, "review").Needs, "it waits for a review")
			must(r.Review(r.t.Context(), person, id, deck.Casting{}))
			r.want(id, then)
		}
		must(r.Review(r.t.Context(), person, id, deck.Casting{Agent: "codex"}))
		r.equal("a second opinion", r.want(id, "done").Reviews[2].Agent, "codex")
	})
}

func TestAFailingStepIsRestartedAndThenBlocksOnlyItsTask(t *testing.T) {
	inRig(t, func(r *rig) {
		panics := 2
		r.with(func() {
			r.commit = func() error {
				if panics--; panics >= 0 {
					panic("a bug")
				}
				return nil
			}
		})
		r.want(r.start(deck.NewTask{NoReview: true}), "done")
		r.equal("problem", r.Problems.List()[0].Code, "task_panic")
		r.with(func() { r.commit = func() error { return errors.New("a merge is in conflict") } })
		r.equal("reason", r.want(r.start(deck.NewTask{}), "blocked error").Reason, "a merge is in conflict")
	})
}

func TestResumeKeepsTheSessionWhileItOpens(t *testing.T) {
	inRig(t, func(r *rig) {
		r.schedule(deck.ScheduleChange{})
		first := r.want(r.add(deck.NewTask{Prompt: "first", NoReview: true}), "done")
		must(r.Resume(r.t.Context(), person, first.ID, "second"))
		r.equal("session", r.want(first.ID, "done").Session, first.Session)
		r.forgetful.Store(true)
		must(r.Resume(r.t.Context(), person, first.ID, "third"))
		last := r.want(first.ID, "done")
		turns, workers := r.turnsOf(deck.AsWorker)
		r.equal("handoff", []any{len(workers), last.Branch, strings.Contains(turns[2].text, "first\n\nsecond\n\nthird"), strings.Contains(turns[2].text, "Finished.")}, "[2 task-1 true true]")
	})
}

func TestRequeueAndAFreshStartEndTheOldWorker(t *testing.T) {
	inRig(t, func(r *rig) {
		r.play(func(turn) *deck.Event { return &deck.Event{} })
		id := r.start(deck.NewTask{})
		old := r.want(id, "in_progress").Session
		r.refused(errOf(r.Start(r.t.Context(), person, id, true)), "in progress")
		r.refused(errOf(r.Update(r.t.Context(), person, id, deck.TaskChange{Agent: new("codex")})), "requeue it")
		r.equal("ready", must(r.Requeue(r.t.Context(), person, id)).Ready, true)
		r.equal("board", r.sessions.Board.Sessions(), "[]")
		fresh := must(r.Start(r.t.Context(), person, id, true))
		r.equal("workers", []any{fresh.Session != old, len(r.sessions.Board.Sessions()), r.Duty(old).Role, r.Duty(fresh.Session).Role}, "[true 1  worker]")
	})
}

func TestARaceRanksByVerifyAndReview(t *testing.T) {
	inRig(t, func(r *rig) {
		r.play(func(t turn) *deck.Event {
			if t.duty.Task == "2" {
				return say("BLOCKED: too hard")
			}
			if t.duty.Task == "4" {
				r.work["4"] = 3
			}
			return nil
		})
		id := r.start(deck.NewTask{Verify: "test", Race: []string{"claude", "claude", "codex"}})
		after := r.add(deck.NewTask{BlockedBy: []string{id}, NoReview: true})
		race := r.want(id, "done")
		var order []string
		for _, runner := range race.Children {
			order = append(order, fmt.Sprint(runner.Rank, ":", runner.ID, runner.Needs))
		}
		r.equal("ranking", []any{order, race.Winner, race.Branch, r.crowd}, "[[1:4 2:3 3:2] 4 task-4 1]")
		must(r.Start(r.t.Context(), person, after, false))
		r.equal("what the next builds on", r.wishes[3].After[0].Branch, "task-4")
		r.equal("cleanup", must(r.Cancel(r.t.Context(), person, id, true, true)).Removed, true)
		r.equal("worktree", r.want(id, "done").Worktree, "")
	})
}

func TestAPortfolioFollowsItsChildren(t *testing.T) {
	inRig(t, func(r *rig) {
		r.schedule(deck.ScheduleChange{})
		id := r.add(deck.NewTask{Workspace: deck.InPortfolio})
		r.equal("needs", r.want(id, "queued").Needs, "it waits to be split into tasks")
		r.refused(errOf(r.Add(r.t.Context(), person, deck.NewTask{Title: "x", Repo: "/repo", Parent: id, BlockedBy: []string{id}})), "cycle")
		r.add(deck.NewTask{Parent: id})
		r.want(id, "done")
		r.play(func(turn) *deck.Event { return say("BLOCKED: no") })
		late := r.add(deck.NewTask{Parent: id})
		r.want(id, "in_progress")
		must(r.Cancel(r.t.Context(), person, id, false, false))
		r.want(late, "cancelled")
		r.want("2", "done")
	})
}
