package store_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/task"
)

func newTask(id string, priority int, parent string, blockers ...string) task.Record {
	return task.Record{Version: 1, Task: deck.Task{ID: id, Status: deck.TaskQueued, Casting: deck.Casting{Agent: "claude"}, Priority: priority, Parent: parent, BlockedBy: blockers}}
}

func TestTasks(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, db := t.Context(), must(b.open())
		defer db.Close()
		records := []task.Record{newTask("1", 2, ""), newTask("2", 0, "4", "1"), newTask("3", 1, ""), newTask("4", 2, ""), newTask("5", 2, "", "4")}
		records[0].Prompt, records[0].Key, records[2].Agent, records[3].Workspace = "a\x00b", "key", "codex", deck.InPortfolio
		now := time.Now()
		if err := db.SaveTasks(ctx, records, []deck.TaskEvent{{ID: deck.NewID(now), Kind: "worker.started", Task: "1", Session: "s"}}); err != nil {
			t.Fatal(err)
		}
		ids := func(filter task.Filter) (ids []string) {
			for _, found := range must(db.Tasks(ctx, filter)) {
				ids = append(ids, found.ID)
			}
			return ids
		}
		got := fmt.Sprintf("%v", []any{
			ids(task.Filter{Ready: true}), ids(task.Filter{Ready: true, Except: []string{"codex"}}), ids(task.Filter{Limit: 2}), ids(task.Filter{Parent: "4"}),
			ids(task.Filter{Parent: "x"}), ids(task.Filter{Blocker: "1"}), slices.Sorted(slices.Values(must(db.Awaiting(ctx, "1")))), must(db.Task(ctx, "2")).WaitingFor,
			must(db.ReadyTasks(ctx, 2, "1")), must(db.ReadyTasks(ctx, 0, "")), must(db.TaskByKey(ctx, "key")), must(db.LastTask(ctx)), len(must(db.Task(ctx, "1")).Prompt),
			must(db.TaskSessions(ctx, now)), must(db.CountTaskEvents(ctx, "worker.started", now)), must(db.CountTaskEvents(ctx, "worker.started", now.Add(time.Second))),
		})
		if want := "[[3 1] [1] [4 5] [2] [] [2] [1 2 4 5] [1] 1 2 1 5 3 [s] 1 0]"; got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}

		records = []task.Record{newTask("6", 2, ""), newTask("7", 2, ""), newTask("8", 2, "")}
		records[0].Status, records[1].Status = deck.TaskDone, deck.TaskBlocked
		rested := []deck.TaskEvent{
			{ID: deck.NewID(now.Add(time.Minute)), Kind: "task.done", Task: "6"}, {ID: deck.NewID(now.Add(time.Hour)), Kind: "task.blocked", Task: "7"},
			{ID: deck.NewID(now.Add(time.Hour)), Kind: "task.failed", Task: "8"},
		}
		if err := db.SaveTasks(ctx, records, rested); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(ids(task.Filter{RestedSince: now}), ids(task.Filter{RestedSince: now.Add(2 * time.Minute)})); got != "[6 7] [7]" {
			t.Errorf("at rest are %s", got)
		}

		// The claims share no lock, so that only the database can choose between them.
		outcomes, begin := make([]deck.Code, 50), make(chan struct{})
		var claims sync.WaitGroup
		for i := range outcomes {
			tasks := must(task.Open(ctx, task.Options{Store: db}))
			claims.Go(func() {
				<-begin
				if _, err := tasks.Claim(ctx, deck.Command{By: deck.Principal{Name: fmt.Sprint(i)}}, "1"); err != nil {
					outcomes[i] = deck.CodeOf(err)
				}
			})
		}
		close(begin)
		claims.Wait()
		winner, claimed := slices.Index(outcomes, ""), must(db.Task(ctx, "1"))
		if losers := slices.Compact(slices.Delete(outcomes, winner, winner+1)); !slices.Equal(losers, []deck.Code{deck.Conflict}) || claimed.ClaimedBy != fmt.Sprint(winner) {
			t.Fatalf("%d has won, the task names %s, and the others got %q", winner, claimed.ClaimedBy, losers)
		}
	})
}
