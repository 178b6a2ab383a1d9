package episode

import (
	"context"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// duty is what deckd started a session for.
type duty struct {
	role deck.DutyRole
	// work is nil but for a worker or a reviewer. Its events begin with the session's start.
	work *deck.TaskDetail
}

// DutyEvents are the kinds of task event that start a session, by its role.
var DutyEvents = map[string]deck.DutyRole{"worker.started": deck.AsWorker, "reviewer.started": deck.AsReviewer, "orchestrator.started": deck.AsMain}

func (e *Episodes) dutyOf(ctx context.Context, session string) (d duty, err error) {
	const allEvents = 10_000
	started, err := e.Store.DutyEvent(ctx, session)
	if d.role = DutyEvents[started.Kind]; started.Task == "" || err != nil {
		return d, err
	}
	record, err := e.Store.Task(ctx, started.Task)
	if err != nil {
		return d, err
	}
	d.work = &deck.TaskDetail{Task: record.Task, TaskWork: record.TaskWork}
	events, err := e.Store.TaskEvents(ctx, started.Task, "", allEvents)
	d.work.Events = slices.DeleteFunc(events, func(event deck.TaskEvent) bool { return event.ID < started.ID })
	return d, err
}

// lastEvent changes whenever the task does.
func (d duty) lastEvent() string {
	if d.work == nil || len(d.work.Events) == 0 {
		return ""
	}
	return d.work.Events[len(d.work.Events)-1].ID
}

// succeededAt is when another session took the role over, or zero.
func (d duty) succeededAt() time.Time {
	for i, event := range d.work.Events {
		if i > 0 && DutyEvents[event.Kind] == d.role {
			return event.At
		}
	}
	return time.Time{}
}

// covers reports whether a turn that begins at a time is the task's.
func (d duty) covers(at time.Time) bool {
	if d.work == nil {
		return false
	}
	if until := d.succeededAt(); !until.IsZero() && at.After(until) {
		return false
	}
	covered := true
	for _, event := range d.work.Events {
		if event.At.After(at) {
			break
		}
		if status, ofTask := strings.CutPrefix(event.Kind, "task."); ofTask && deck.TaskStatus(status).Finished() {
			covered = false
		} else if ofTask && (status == "started" || status == "continued") {
			covered = true
		}
	}
	return covered
}

// running reports whether the task will go on with the session by itself.
func (d duty) running(session string) bool {
	w := d.work
	return (w.Session == session || w.ReviewSession == session) && !w.Status.Finished() &&
		slices.Contains([]deck.TaskStep{deck.StepPrepare, deck.StepWork, deck.StepVerify, deck.StepReview, deck.StepPublish}, w.Step)
}

// workOf returns the task as far as it is an episode's. How it ended says nothing of a session that was replaced.
func (d duty) workOf(s *span) *deck.TaskDetail {
	until := d.succeededAt()
	foreign := func(at time.Time) bool { return at.Before(s.start()) || !until.IsZero() && at.After(until) }
	work := *d.work
	work.Checks = slices.DeleteFunc(slices.Clone(work.Checks), func(check deck.TaskCheck) bool { return foreign(check.At) })
	work.Reviews = slices.DeleteFunc(slices.Clone(work.Reviews), func(review deck.TaskReview) bool { return foreign(review.At) })
	if !until.IsZero() {
		work.Status, work.Cause, work.Reason, work.Result, work.Verified, work.Approved, work.PullRequest = "", "", "", "", "", "", nil
	}
	return &work
}
