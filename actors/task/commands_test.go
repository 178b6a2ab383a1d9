package task_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/task"
)

func TestWhatAVerifyCommandChangesIsCommittedAndVerifiedInTurn(t *testing.T) {
	for name, c := range map[string]struct {
		verified       func(w *world)
		want, evidence string
	}{
		"it formats": {func(w *world) {
			if w.changed = ""; w.work["1"] == 3 {
				w.work["1"], w.changed = 4, "a.go"
			}
		}, "done", "[4 4 false]"},
		"it stamps a file each time": {func(w *world) { w.changed = "stamp" }, "done", "[3 3 true]"},
		"it commits each time":       {func(w *world) { w.work["1"]++ }, "blocked verify_failed", "[  false]"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.with(func() { r.work["1"], r.verified = 3, func() { c.verified(r.world) } })
				got := r.want(r.start(deck.NewTask{Verify: "test"}), c.want)
				r.equal("evidence", []any{got.Verified, got.Approved, strings.Contains(story(got), "verify.unsteady")}, c.evidence)
			})
		})
	}
}

func TestANewVerifyCommandHoldsForWorkThatIsInReview(t *testing.T) {
	inRig(t, func(r *rig) {
		r.play(func(t turn) *deck.Event {
			if t.duty.Role == deck.AsReviewer {
				return &deck.Event{}
			}
			return nil
		})
		id := r.want(r.start(deck.NewTask{}), "review").ID
		must(r.Update(r.t.Context(), person, id, deck.TaskChange{Verify: new("false")}))
		r.want(id, "blocked verify_failed")
	})
}

func TestARejectionThatWasAskedForNeedsAnApproval(t *testing.T) {
	inRig(t, func(r *rig) {
		id := r.want(r.start(deck.NewTask{NoReview: true}), "done").ID
		must(r.Review(r.t.Context(), person, id, deck.Casting{}))
		r.equal("approved", r.want(id, "done").Approved, 3)
	})
}

func TestATaskDoesNotStartWhileItsFolderIsRemoved(t *testing.T) {
	inRig(t, func(r *rig) {
		r.schedule(deck.ScheduleChange{})
		id := r.want(r.add(deck.NewTask{}), "done").ID
		var resumed error
		r.removing = func(string) { resumed = errOf(r.Resume(r.t.Context(), person, id, "")) }
		must(r.Cancel(r.t.Context(), person, id, true, true))
		r.refused(resumed, "being cleaned up")
	})
}

func TestANewBranchLeavesTheOldPullRequestBehind(t *testing.T) {
	inRig(t, func(r *rig) {
		f := r.forge()
		id := r.want(r.start(deck.NewTask{PR: new(true)}), "review").ID
		must(r.Cancel(r.t.Context(), person, id, true, true))
		must(r.Resume(r.t.Context(), person, id, ""))
		anew := must(r.Start(r.t.Context(), person, id, false))
		r.equal("after a removal", []any{anew.PullRequest, anew.Approved}, "[<nil> ]")
		r.want(id, "review")
		r.with(func() { f.pr.State = deck.PRMerged })
		r.want(id, "done")
		queued := must(r.Update(r.t.Context(), person, id, deck.TaskChange{Status: new(deck.TaskQueued)}))
		r.equal("after a merge", []any{queued.PullRequest, queued.Branch}, "[<nil> ]")
	})
}

func TestChangesThatWouldNotHoldAreRefused(t *testing.T) {
	inRig(t, func(r *rig) {
		r.play(func(turn) *deck.Event { return &deck.Event{} })
		portfolio, other := r.add(deck.NewTask{Workspace: deck.InPortfolio}), r.add(deck.NewTask{})
		child := r.start(deck.NewTask{Parent: portfolio})
		r.refused(errOf(r.Update(r.t.Context(), person, portfolio, deck.TaskChange{BlockedBy: &[]string{other}})), "of its children")
		r.refused(errOf(r.Update(r.t.Context(), person, child, deck.TaskChange{Status: new(deck.TaskBlocked)})), "stop its turn")
	})
}

func TestTheOutlookNamesAMissingRemote(t *testing.T) {
	inRig(t, func(r *rig) {
		r.noRemote = errors.New("it has no remote")
		r.outlook(r.add(deck.NewTask{PR: new(true)}), "will not start by itself: it has no remote")
	})
}

// meddle gives one command, of any kind, to one of the tasks.
func (r *rig) meddle(random *rand.Rand, tasks int) (string, func(context.Context) error) {
	id, coin := strconv.Itoa(1+random.IntN(tasks)), random.IntN(2) == 0
	update := func(change deck.TaskChange) func(context.Context) error {
		return func(ctx context.Context) error { return errOf(r.Update(ctx, person, id, change)) }
	}
	commands := []func(context.Context) error{
		func(ctx context.Context) error { return errOf(r.Start(ctx, person, id, coin)) },
		func(ctx context.Context) error { return errOf(r.Requeue(ctx, person, id)) },
		func(ctx context.Context) error { return errOf(r.Resume(ctx, person, id, "more")) },
		func(ctx context.Context) error { return errOf(r.Review(ctx, person, id, deck.Casting{})) },
		func(ctx context.Context) error { return errOf(r.Claim(ctx, person, id)) },
		func(ctx context.Context) error { return errOf(r.Cancel(ctx, person, id, false, false)) },
		func(ctx context.Context) error { return errOf(r.Cancel(ctx, person, id, true, coin)) },
		func(ctx context.Context) error {
			record, err := r.Store.Task(ctx, id)
			if err == nil && r.Duty(record.Session).Role == deck.AsWorker {
				r.reopened.Store(record.Session, true)
				_, _ = r.chats.Say(ctx, chat.Order{Command: person}, record.Session, deck.Message{Text: "and this"})
				if r.Duty(record.Session).Role == deck.AsWorker {
					r.reopened.Delete(record.Session)
				}
			}
			return err
		},
		update(deck.TaskChange{Verify: new(fmt.Sprint("test ", coin))}),
		update(deck.TaskChange{Agent: new("codex")}),
		update(deck.TaskChange{Status: new(deck.TaskQueued)}),
		update(deck.TaskChange{Status: new(deck.TaskFailed)}),
	}
	n := random.IntN(len(commands))
	return fmt.Sprintf("command %d (%t) to task %s", n, coin, id), commands[n]
}

// checkAlways holds between any two commits.
func (r *rig) checkAlways() []deck.Task {
	tasks := must(r.List(r.t.Context(), task.Filter{}))
	for _, got := range tasks {
		if n, _ := strconv.Atoi(got.Parent); n > 0 && tasks[n-1].Step != deck.StepGather && !got.Status.Finished() && got.Status != deck.TaskBlocked {
			r.t.Fatalf("task %s is %s, and its parent %s", got.ID, got.Status, tasks[n-1].Status)
		}
		if got.Status == deck.TaskDone && !got.IsParent() && (got.Verified != got.Commit || got.Approved != got.Commit || got.Commit < "3") {
			r.t.Fatalf("task %s is done on %q, verified on %q and approved on %q", got.ID, got.Commit, got.Verified, got.Approved)
		}
	}
	return tasks
}

func TestRandomCommandsAndPowerCutsKeepEveryPromise(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inRig(t, func(r *rig) {
				random := rand.New(rand.NewPCG(seed, 8))
				portfolio := r.add(deck.NewTask{Workspace: deck.InPortfolio})
				first := r.add(deck.NewTask{Parent: portfolio, Verify: "test"})
				r.add(deck.NewTask{Parent: portfolio, Verify: "test", Race: []string{"claude", "codex"}})
				last := r.add(deck.NewTask{Verify: "test", BlockedBy: []string{first}})
				tasks := must(strconv.Atoi(last))
				r.removing = func(id string) {
					if got, _ := r.Store.Task(r.t.Context(), id); !got.Status.Finished() {
						r.t.Errorf("task %s loses its folder while it is %s", id, got.Status)
					}
				}
				r.play(func(t turn) *deck.Event {
					if workers := r.sessionsIn(t.duty.Task); t.duty.Role == deck.AsWorker && len(workers) > 1 {
						r.t.Errorf("task %s has the workers %v", t.duty.Task, workers)
					}
					return nil
				})
				r.schedule(deck.ScheduleChange{DailySpawns: new(0)})
				for range 15 {
					cut := random.IntN(5) == 0
					if cut {
						r.fuse.Store(1 + random.Int64N(8))
					}
					ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
					var commands sync.WaitGroup
					for range 1 + random.IntN(3) {
						name, command := r.meddle(random, tasks)
						r.t.Log(name, "cut:", cut)
						commands.Go(func() {
							if err := command(ctx); err != nil && !cut && deck.CodeOf(err) != deck.Conflict && deck.CodeOf(err) != deck.Invalid {
								r.t.Errorf("%s: %v", name, err)
							}
						})
					}
					commands.Wait()
					cancel()
					if time.Sleep(time.Duration(random.IntN(4000)) * time.Millisecond); cut {
						r.fuse.Store(0)
						r.restart()
					}
					r.checkAlways()
				}
				time.Sleep(5 * time.Minute)
				for _, got := range r.checkAlways() {
					detail := must(r.Get(r.t.Context(), got.ID))
					employed := got.Status == deck.TaskClaimed || got.Status == deck.TaskBlocked
					// The rig's agents do all that they are asked, so only a command blocks a task.
					if got.Step != deck.NoStep && got.Step != deck.StepGather || got.Ready || got.Status == deck.TaskBlocked || !employed && len(r.sessionsIn(got.ID)) > 0 {
						r.t.Errorf("task %s is left %s at %q (%s) with the sessions %v, after %s", got.ID, got.Status, got.Step, got.Reason, r.sessionsIn(got.ID), story(detail))
					}
					if n := len(detail.Checks); got.Status == deck.TaskDone && n > 0 && !detail.Checks[n-1].Passed {
						r.t.Errorf("task %s is done after a failed verify", got.ID)
					}
				}
				r.equal("reviewers' checkouts", r.lent, "map[]")
			})
		})
	}
}

// sessionsIn lists the live sessions in a task's folder.
func (r *rig) sessionsIn(id string) (found []string) {
	for _, listed := range r.sessions.Board.Sessions() {
		_, persons := r.reopened.Load(listed.ID)
		if detail, _ := r.sessions.Live(listed.ID); detail.Seat.Dir == r.dir+"/"+id && !persons {
			found = append(found, listed.ID)
		}
	}
	return found
}
