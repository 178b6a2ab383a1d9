package task_test

import (
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/task"
)

func (r *rig) started() (ids []string) {
	for _, event := range must(r.Store.TaskEvents(r.t.Context(), "", "", 1000)) {
		if event.Kind == "task.started" {
			ids = append(ids, event.Task)
		}
	}
	return ids
}

func (r *rig) outlook(id, words string) {
	r.t.Helper()
	if got := must(r.Get(r.t.Context(), id)).Outlook; !strings.Contains(got, words) {
		r.t.Fatalf("task %s: %q does not say %q", id, got, words)
	}
}

func TestTheSchedulerStartsByPriorityOnTheEventThatFreesATask(t *testing.T) {
	inRig(t, func(r *rig) {
		first := r.add(deck.NewTask{NoReview: true})
		r.add(deck.NewTask{NoReview: true, Priority: new(4)})
		freed := r.add(deck.NewTask{NoReview: true, Priority: new(0), BlockedBy: []string{first}})
		r.add(deck.NewTask{NoReview: true, Priority: new(1)})
		must(r.Claim(r.t.Context(), person, r.add(deck.NewTask{Priority: new(0)})))
		r.want(first, "queued")
		r.outlook(first, "the scheduler is off")
		r.schedule(deck.ScheduleChange{Concurrency: new(1)})
		time.Sleep(time.Millisecond)
		r.outlook("2", "places is free, with 1 ahead")
		r.outlook(freed, "once task 1 is done")
		r.want("2", "done")
		r.equal("order", r.started(), "[4 1 3 2]")
		r.equal("wait", r.want(freed, "done").StartedAt.Sub(r.want(first, "done").FinishedAt), "0s")
	})
}

func TestDailyLimitsAndHoursHoldTasksBackUntilTheyEnd(t *testing.T) {
	for name, c := range map[string]struct {
		change deck.ScheduleChange
		words  string
	}{
		"spawns": {deck.ScheduleChange{DailySpawns: new(2)}, "limit of 2 spawns"},
		"cost":   {deck.ScheduleChange{DailyCostUSD: new(1.5), Concurrency: new(1)}, "limit of $1.5"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.schedule(c.change)
				for range 3 {
					r.add(deck.NewTask{NoReview: true})
				}
				r.want("3", "queued")
				r.restart()
				r.want("3", "queued")
				r.outlook("3", c.words)
				time.Sleep(time.Until(must(r.Status(r.t.Context())).Until))
				began := r.want("3", "done").StartedAt.Local()
				r.equal("start", began.Format(time.TimeOnly), "00:00:00")
			})
		})
	}
}

func TestAPlanLimitIsWaitedOutAndHoldsOnlyThatAgent(t *testing.T) {
	inRig(t, func(r *rig) {
		reset := time.Now().Add(3 * time.Hour)
		r.play(func(t turn) *deck.Event {
			if t.agent == "claude" && time.Now().Before(reset) {
				return &deck.Event{Kind: deck.KindError, Text: atLimit}
			}
			return nil
		})
		r.schedule(deck.ScheduleChange{})
		waiting := r.want(r.add(deck.NewTask{}), "in_progress")
		same := r.add(deck.NewTask{})
		r.want(r.add(deck.NewTask{Casting: deck.Casting{Agent: "codex"}}), "done")
		r.restart()
		r.want(same, "queued")
		r.outlook(same, "claude has reached its plan's limit")
		r.equal("the inbox", r.sessions.Board.Inbox().Notices, "[]")
		time.Sleep(time.Until(waiting.WaitsUntil))
		r.equal("tries", strings.Count(story(r.want(waiting.ID, "done")), "retried"), 1)
		r.want(same, "done")
	})
}

func TestBlockersAreCheckedAndCancellingNamesWhoWaits(t *testing.T) {
	inRig(t, func(r *rig) {
		block := func(id string, by ...string) error {
			return errOf(r.Update(r.t.Context(), person, id, deck.TaskChange{BlockedBy: &by}))
		}
		r.add(deck.NewTask{})
		r.add(deck.NewTask{BlockedBy: []string{"1", "#1"}})
		r.add(deck.NewTask{BlockedBy: []string{"2"}})
		r.refused(block("1", "3"), "cycle")
		r.refused(block("1", "1"), "itself")
		r.refused(block("1", "01"), "cycle")
		r.refused(block("1", "9"), "is no task")
		r.refused(errOf(r.Add(r.t.Context(), person, deck.NewTask{Title: "x", Repo: "/repo", BlockedBy: []string{"4"}})), "is no task")
		r.refused(errOf(r.Claim(r.t.Context(), person, "2")), "waits for task 1")
		r.refused(errOf(r.Start(r.t.Context(), person, "2", false)), "waits for task 1")
		left := must(r.Cancel(r.t.Context(), person, "1", false, false)).LeftWaiting
		r.equal("left waiting", []any{len(left), left[0].ID, left[0].WaitingFor}, "[1 2 [1]]")
		r.outlook("2", "its blocker, task 1, is cancelled")
		r.equal("unblocking", block("2"), nil)
		ready := must(r.List(r.t.Context(), task.Filter{Ready: true}))
		r.equal("ready", []any{len(ready), ready[0].ID}, "[1 2]")
	})
}

func TestAnAgentsTaskWaitsAndSetsNoCommandOrMode(t *testing.T) {
	inRig(t, func(r *rig) {
		r.schedule(deck.ScheduleChange{})
		worker, main := deck.Command{By: deck.Principal{Name: "w", Role: deck.AsWorker}}, deck.Command{By: deck.Principal{Name: "m", Role: deck.AsMain}}
		for _, wanted := range []deck.NewTask{{Verify: "id"}, {Mode: deck.YoloAccess}, {NoReview: true}, {PR: new(true)}} {
			wanted.Title, wanted.Repo = "x", "/repo"
			r.refused(errOf(r.Add(r.t.Context(), main, wanted)), "only a person")
		}
		worker.Key = "once"
		for range 2 {
			r.equal("id", must(r.Add(r.t.Context(), worker, deck.NewTask{Title: "x", Repo: "/repo", Priority: new(0)})).ID, 1)
		}
		proposed := r.want("1", "queued")
		r.equal("proposal", []any{proposed.Ready, proposed.Priority, proposed.Needs}, "[false 3 proposed by w]")
		for _, change := range []deck.TaskChange{{Verify: new("id")}, {Mode: new(deck.YoloAccess)}, {NoReview: new(true)}, {Status: new(deck.TaskDone)}} {
			r.refused(errOf(r.Update(r.t.Context(), main, "1", change)), "only a person")
		}
		must(r.Update(r.t.Context(), main, "1", deck.TaskChange{Accept: true}))
		r.want("1", "done")
		r.refused(errOf(r.Cancel(r.t.Context(), main, "1", true, true)), "only a person")
	})
}
