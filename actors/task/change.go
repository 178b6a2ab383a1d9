package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deckd/actors/deck"
)

// errUnchanged lets an edit end without a commit.
var errUnchanged = errors.New("nothing to change")

// draft is a change in the making.
type draft struct {
	Record
	tasks  *Tasks
	now    time.Time
	by     string
	was    deck.TaskStatus // as stored
	events []deck.TaskEvent
}

func (t *Tasks) draft(record Record) *draft {
	return &draft{Record: record, was: record.Status, tasks: t, now: time.Now().UTC().Truncate(time.Millisecond)}
}

// change commits an edit of the task as it is stored. The edit may read the store, and must not otherwise block.
func (t *Tasks) change(ctx context.Context, id string, edit func(*draft) error) (Record, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	for {
		record, err := t.Store.Task(ctx, id)
		if err != nil {
			return record, err
		}
		d := t.draft(record)
		if err = edit(d); err == nil {
			err = t.commit(ctx, d)
		}
		if errors.Is(err, errUnchanged) {
			return record, nil
		}
		if !errors.Is(err, ErrStale) {
			return d.Record, err
		}
	}
}

// commit stores drafts together, and then lets them take effect. The caller holds writing.
func (t *Tasks) commit(ctx context.Context, drafts ...*draft) error {
	drafts, err := t.withParents(ctx, drafts)
	if err != nil {
		return err
	}
	var records []Record
	var events []deck.TaskEvent
	for _, d := range drafts {
		if t.clearing[d.ID] && !d.Status.Finished() && !d.IsParent() {
			return deck.Errorf(deck.Conflict, "task %s is being cleaned up; try again in a moment", d.ID)
		}
		d.Version++
		d.UpdatedAt, d.ReviewSession = d.now, d.Critic.Session
		records, events = append(records, d.Record), append(events, d.events...)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// Not cut short, since nobody could then tell whether it had been stored.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	if err := t.Store.SaveTasks(ctx, records, events); err != nil {
		return err
	}
	for _, d := range drafts {
		t.track(&d.Record)
		t.announce(d.Task, d.events)
	}
	return nil
}

const commitTimeout = 30 * time.Second

func (t *Tasks) announce(task deck.Task, events []deck.TaskEvent) {
	deck.Signal(t.wake)
	for _, observer := range t.observers {
		observer(task, events)
	}
}

// Note records an event that belongs to no task's own course, such as a cron's.
func (t *Tasks) Note(ctx context.Context, event deck.TaskEvent) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	events := []deck.TaskEvent{t.stamp(event)}
	err := t.Store.SaveTasks(ctx, nil, events)
	if err == nil {
		t.announce(deck.Task{}, events)
	}
	return err
}

// stamp gives events ids in the order of their commits. The caller holds writing.
func (t *Tasks) stamp(event deck.TaskEvent) deck.TaskEvent {
	now := time.Now().UTC().Truncate(time.Microsecond)
	if !now.After(t.stamped) {
		now = t.stamped.Add(time.Microsecond)
	}
	t.stamped = now
	event.ID, event.At, event.Text = deck.NewID(now), now.Truncate(time.Millisecond), deck.Line(event.Text, 2*deck.SummaryLimit)
	return event
}

func (d *draft) log(kind, format string, args ...any) *deck.TaskEvent {
	d.events = append(d.events, d.tasks.stamp(deck.TaskEvent{Kind: kind, Task: d.ID, By: d.by, Text: fmt.Sprintf(format, args...)}))
	return &d.events[len(d.events)-1]
}

// enter moves the task on, which overtakes the step that runs.
func (d *draft) enter(status deck.TaskStatus, step deck.TaskStep) {
	d.Seq++
	d.Status, d.Step, d.Proposed = status, step, d.Proposed && status == deck.TaskQueued
	d.Cause, d.Reason, d.WaitsUntil, d.Needs, d.NeedsAt, d.FinishedAt = "", "", time.Time{}, "", time.Time{}, time.Time{}
	if status.Finished() {
		d.FinishedAt = d.now
	}
}

// rest leaves the task with nothing to do but to end the sessions that it no longer needs.
func (d *draft) rest(status deck.TaskStatus) {
	step := deck.StepClose
	if len(d.Sessions) == 0 && d.Step == deck.NoStep || d.IsParent() {
		step = deck.NoStep
	}
	d.enter(status, step)
}

// halt stops a task that cannot go on by itself.
func (d *draft) halt(cause deck.TaskCause, reason string) {
	status := deck.TaskBlocked
	if cause == deck.CauseAgent || cause == deck.CauseChildren {
		status = deck.TaskFailed
	}
	d.rest(status)
	d.Cause, d.Reason = cause, deck.Line(reason, 4*deck.SummaryLimit)
	d.escalate(string(status) + ": " + d.Reason)
	d.log("task."+string(status), "%s: %s", cause, reason)
}

// need puts a matter into the inbox. A race speaks for its runners.
func (d *draft) need(what string) {
	if !d.Racing {
		d.Needs, d.NeedsAt = what, d.now
	}
}

// escalate is need, after the orchestrator has had its time.
func (d *draft) escalate(what string) {
	if d.need(what); d.Needs != "" && !d.Cause.IsPersons() && d.tasks.Orchestrated != nil && d.tasks.Orchestrated() {
		d.NeedsAt = d.now.Add(time.Duration(d.tasks.Schedule().EscalateMinutes) * time.Minute)
	}
}

// forgive gives the task its full number of tries again.
func (d *draft) forgive() { d.Fixes, d.Rounds, d.Replaced, d.Reported = 0, 0, 0, "" }

// until waits for the task to meet a condition.
func (t *Tasks) until(ctx context.Context, id string, met func(*Record) bool) (Record, error) {
	for {
		t.mu.RLock()
		news := t.news
		t.mu.RUnlock()
		record, err := t.Store.Task(ctx, id)
		if err != nil || met(&record) {
			return record, err
		}
		select {
		case <-news:
		case <-ctx.Done():
			return record, ctx.Err()
		}
	}
}

func closed(r *Record) bool { return r.Step != deck.StepClose }
