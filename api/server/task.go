package server

import (
	"encoding/json"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeTasks() {
	handle(r, ops.ListTasks, r.listTasks)
	handle(r, ops.GetTask, func(c *call, in ops.TaskRef) (deck.TaskDetail, error) { return r.Tasks.Get(c.ctx, in.ID) })
	handle(r, ops.DiffTask, func(c *call, in ops.TaskDiffQuery) (deck.TaskDiff, error) { return r.Tasks.Diff(c.ctx, in.ID, in.Stat) })
	handle(r, ops.AddTask, r.addTask)
	handle(r, ops.OfferTask, func(c *call, in deck.NewTask) (deck.TaskOffer, error) { return r.offerTask(c.ctx, c, in) })
	handle(r, ops.UpdateTask, func(c *call, in ops.TaskUpdate) (deck.TaskDetail, error) {
		told := in.TaskChange
		told.Prompt, told.Result = nil, nil
		c.detail = describe(told)
		if in.BlockedBy != nil {
			if err := r.checkSharedTasks(c.ctx, c.terms(), *in.BlockedBy...); err != nil {
				return deck.TaskDetail{}, err
			}
		}
		return r.Tasks.Update(c.ctx, c.Command, in.ID, in.TaskChange)
	})
	handle(r, ops.ClaimTask, func(c *call, in ops.TaskRef) (deck.TaskDetail, error) { return r.Tasks.Claim(c.ctx, c.Command, in.ID) })
	handle(r, ops.StartTask, func(c *call, in ops.TaskStart) (deck.TaskDetail, error) {
		return r.Tasks.Start(c.ctx, c.Command, in.ID, in.Fresh)
	})
	handle(r, ops.RequeueTask, func(c *call, in ops.TaskRef) (deck.TaskDetail, error) {
		return r.Tasks.Requeue(c.ctx, c.Command, in.ID)
	})
	handle(r, ops.ReviewTask, func(c *call, in ops.TaskReviewer) (deck.TaskDetail, error) {
		return r.Tasks.Review(c.ctx, c.Command, in.ID, in.Casting)
	})
	handle(r, ops.PublishTask, func(c *call, in ops.TaskRef) (deck.TaskDetail, error) {
		return r.Tasks.Publish(c.ctx, c.Command, in.ID)
	})
	handle(r, ops.CancelTask, func(c *call, in ops.TaskCancel) (deck.Cancellation, error) {
		c.detail = describe(in)
		return r.Tasks.Cancel(c.ctx, c.Command, in.ID, in.RemoveWorktree, in.DiscardUnpublished)
	})
	handle(r, ops.ResumeTask, func(c *call, in ops.TaskResume) (deck.TaskDetail, error) {
		return r.Tasks.Resume(c.ctx, c.Command, in.ID, in.Prompt)
	})
	handle(r, ops.MarkTaskSeen, func(c *call, in ops.TaskRef) (deck.TaskDetail, error) { return r.Tasks.MarkSeen(c.ctx, in.ID) })
	handle(r, ops.ReportBlocked, func(c *call, in ops.TaskReport) (deck.TaskDetail, error) {
		c.target = c.By.Task
		return r.Tasks.Report(c.ctx, c.Command, in.Reason)
	})
	handle(r, ops.GetScheduler, func(c *call, _ ops.None) (deck.SchedulerStatus, error) { return r.Tasks.Status(c.ctx) })
	handle(r, ops.SetScheduler, func(c *call, in deck.ScheduleChange) (deck.SchedulerStatus, error) {
		c.detail = describe(in)
		return r.Tasks.SetSchedule(c.ctx, c.Command, in)
	})
	handle(r, ops.ListTaskEvents, func(c *call, in ops.TaskEventPage) ([]deck.TaskEvent, error) {
		limit, err := pageSize(in.Limit)
		if err != nil {
			return nil, err
		}
		return r.Tasks.Store.TaskEvents(c.ctx, in.Task, in.Before, limit)
	})
}

func (r *run) addTask(c *call, in deck.NewTask) (added deck.TaskDetail, err error) {
	told := in
	told.Prompt = ""
	c.detail = describe(told)
	switch {
	case c.conn.hub != nil:
		added, err = r.addTaskForHub(c, in)
	case c.machine != "":
		return r.dispatchTask(c, in)
	default:
		if err = r.allowRepo(c, in); err == nil {
			added, err = r.Tasks.Add(c.ctx, c.Command, in)
		}
	}
	c.target = added.ID
	return added, err
}

// allowRepo keeps a caller on TCP to the folders that deckd knows.
func (r *run) allowRepo(c *call, wanted deck.NewTask) error {
	if c.conn.unix != nil || wanted.Repo == "" || wanted.Workspace == deck.InScratch {
		return nil
	}
	return r.Chats.Allow(c.ctx, chat.Order{}, wanted.Repo)
}

// describe words a command's input for the audit log.
func describe(input any) string {
	text, _ := json.Marshal(input) // It was decoded from JSON.
	if string(text) == "{}" {
		return ""
	}
	return string(text)
}
