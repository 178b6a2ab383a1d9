//go:build linux

package main

import (
	_ "embed"
	"fmt"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

//go:embed worker.sh
var standInWorker []byte

// runTasks keeps one task at a time going. Faults may block or fail one, but it must come to rest.
func (r *rig) runTasks() {
	if _, err := call(r, ops.SetScheduler, deck.ScheduleChange{Enabled: new(true), DailySpawns: new(0)}); err != nil {
		r.ledger.blame(errStuck, "%v", err)
	}
	for n := 0; r.load.Err() == nil; n++ {
		r.working.RLock()
		err := r.runTask(fmt.Sprint("task-", n))
		r.working.RUnlock()
		if err != nil && r.ctx.Err() == nil {
			r.ledger.blame(errStuck, "%v", err)
		}
		sleep(r.load, 8*r.pace)
	}
}

func (r *rig) runTask(name string) error {
	var task deck.TaskDetail
	if err := r.await(func() (err error) {
		task, err = client.Call(client.WithKey(r.ctx, name), r.Client, ops.AddTask, deck.NewTask{
			Title: name, Workspace: deck.InScratch, Casting: deck.Casting{Agent: "claude"}, Verify: "true",
		})
		return err
	}); err != nil {
		return fmt.Errorf("add %s: %w", name, err)
	}
	ref := ops.TaskRef{ID: task.ID}
	err := r.await(func() error {
		now, err := call(r, ops.GetTask, ref)
		if err != nil {
			return err
		}
		task = now
		r.task.Store(&now)
		rests := task.Step == deck.NoStep && (task.Status == deck.TaskDone || task.Status == deck.TaskBlocked || task.Status == deck.TaskFailed)
		return lab.Unless(rests, "task %s stays %s at step %q, after %q", task.ID, task.Status, task.Step, lab.TaskStory(task))
	})
	if err != nil {
		return err
	}
	if task.Status == deck.TaskDone {
		r.ledger.tasksDone.Add(1)
	} else {
		r.ledger.tasksHalted.Add(1)
		fmt.Fprintf(r.out, "Task %s is %s (%s): %s\n", task.ID, task.Status, task.Cause, deck.Line(task.Reason, deck.SummaryLimit))
	}
	return r.await(func() error {
		if task.Status != deck.TaskDone {
			if _, err := call(r, ops.CancelTask, ops.TaskCancel{TaskRef: ref, RemoveWorktree: true}); err != nil {
				return err
			}
		}
		_, err := call(r, ops.MarkTaskSeen, ref)
		return err
	})
}
