package task

import (
	"cmp"
	"context"
	"strings"
	"time"

	"deckd/actors/deck"
)

// order commits a command's edit once the task's sessions have been closed, so that no step starts beside an old one.
func (t *Tasks) order(ctx context.Context, command deck.Command, id string, edit func(*draft) error) (Record, error) {
	if _, err := t.until(ctx, id, closed); err != nil {
		return Record{}, err
	}
	return t.change(ctx, id, func(d *draft) error {
		d.by = command.By.Name
		return edit(d)
	})
}

func (t *Tasks) show(ctx context.Context, record Record, err error) (deck.TaskDetail, error) {
	if err != nil {
		return deck.TaskDetail{}, err
	}
	return t.Get(ctx, record.ID)
}

func (d *draft) conflict() error {
	if d.Status == deck.TaskClaimed && d.ClaimedBy != "" {
		return deck.Errorf(deck.Conflict, "task %s has been claimed by %s", d.ID, d.ClaimedBy)
	}
	return deck.Errorf(deck.Conflict, "task %s is %s", d.ID, words(d.Status))
}

func words(status deck.TaskStatus) string {
	if status == deck.TaskInReview {
		return "in review"
	}
	return strings.ReplaceAll(string(status), "_", " ")
}

// hindrance says why a task cannot have a worker now, if it cannot.
func (d *draft) hindrance() error {
	switch {
	case d.IsParent():
		return deck.Errorf(deck.Conflict, "task %s has no worker of its own; name one of its children", d.ID)
	case len(d.WaitingFor) > 0:
		return deck.Errorf(deck.Conflict, "task %s waits for task %s; change its blockers to go ahead", d.ID, strings.Join(d.WaitingFor, ", "))
	}
	return nil
}

// Claim takes a ready task out of the queue, and starts nothing.
func (t *Tasks) Claim(ctx context.Context, command deck.Command, id string) (deck.TaskDetail, error) {
	record, err := t.order(ctx, command, id, func(d *draft) error {
		if d.Status != deck.TaskQueued {
			return d.conflict()
		}
		if err := d.hindrance(); err != nil {
			return err
		}
		d.enter(deck.TaskClaimed, deck.NoStep)
		d.ClaimedBy, d.Proposed = d.by, false
		d.log("task.claimed", "")
		return nil
	})
	return t.show(ctx, record, err)
}

// start takes a task that nothing hinders to its first step.
func (d *draft) start() {
	if !d.Worker.Owed && d.Result != "" {
		d.Worker.Say = goOn
	}
	d.Worker.tell(d.Worker.Say)
	d.forgive()
	d.enter(deck.TaskClaimed, deck.StepPrepare)
	d.ClaimedBy, d.Proposed, d.ReviewAsked, d.PublishAsked = d.by, false, false, false
	if d.StartedAt.IsZero() {
		d.StartedAt = d.now
	}
	d.log(startedEvent, "%s", d.Agent)
}

const startedEvent = "task.started"

// retire has the next turn go to a new session.
func (d *draft) retire() {
	if d.Worker.Session != "" {
		d.Retired, d.Worker.Session, d.Session = d.Worker.Session, "", ""
	}
}

// Start gives a task its worker now, or each runner of a race its own, and waits until they run.
func (t *Tasks) Start(ctx context.Context, command deck.Command, id string, fresh bool) (deck.TaskDetail, error) {
	record, err := t.Store.Task(ctx, id)
	if err != nil {
		return deck.TaskDetail{}, err
	}
	ids := []string{record.ID}
	if len(record.Race) > 0 {
		if ids, err = t.unstarted(ctx, command, record); err != nil {
			return deck.TaskDetail{}, err
		}
	}
	for _, id := range ids {
		_, err := t.order(ctx, command, id, func(d *draft) error {
			if err := d.hindrance(); err != nil {
				return err
			}
			if d.Step != deck.NoStep || d.Status == deck.TaskDone || d.Status == deck.TaskCancelled {
				return d.conflict()
			}
			if d.start(); fresh {
				d.retire()
			}
			return nil
		})
		if err = cmp.Or(err, t.regather(ctx, id)); err != nil {
			return deck.TaskDetail{}, err
		}
	}
	for _, id := range ids {
		started, err := t.until(ctx, id, func(r *Record) bool { return r.Status != deck.TaskClaimed })
		if err == nil && (started.Cause == deck.CauseSpawn || started.Cause == deck.CauseSetup) {
			err = deck.Errorf(deck.Conflict, "task %s did not start: %s", id, started.Reason)
		}
		if err != nil {
			return deck.TaskDetail{}, err
		}
	}
	return t.Get(ctx, record.ID)
}

func (t *Tasks) unstarted(ctx context.Context, command deck.Command, race Record) (ids []string, err error) {
	if race.Proposed {
		if _, err := t.Update(ctx, command, race.ID, deck.TaskChange{Accept: true}); err != nil {
			return nil, err
		}
	}
	runners, err := t.Store.Tasks(ctx, Filter{Parent: race.ID, Status: deck.TaskQueued})
	for _, runner := range runners {
		ids = append(ids, runner.ID)
	}
	if len(ids) == 0 && err == nil {
		err = deck.Errorf(deck.Conflict, "no runner of task %s is queued", race.ID)
	}
	return ids, err
}

// regather reopens the parent of a task that is under way again, or that a person has called done.
func (t *Tasks) regather(ctx context.Context, id string) error {
	child, err := t.Store.Task(ctx, id)
	if err != nil || child.Parent == "" || child.Status.Finished() && child.Status != deck.TaskDone || child.Status == deck.TaskBlocked {
		return err
	}
	parent, err := t.change(ctx, child.Parent, func(d *draft) error {
		if d.Step == deck.StepGather {
			return errUnchanged
		}
		d.enter(deck.TaskInProgress, deck.StepGather)
		d.Winner, d.Branch, d.Worktree, d.Session, d.Commit, d.Verified, d.Approved = "", "", "", "", "", "", ""
		return nil
	})
	if err != nil {
		return err
	}
	return t.regather(ctx, parent.ID)
}

func (d *draft) requeue() error {
	if d.IsParent() {
		return d.hindrance()
	}
	d.rest(deck.TaskQueued)
	d.ClaimedBy = ""
	d.log("task.requeued", "")
	return nil
}

// settle returns a task once the sessions that a command has left without work are closed.
func (t *Tasks) settle(ctx context.Context, record Record, err error) (deck.TaskDetail, error) {
	if err == nil {
		_, err = t.until(ctx, record.ID, closed)
	}
	if err == nil {
		err = t.regather(ctx, record.ID)
	}
	return t.show(ctx, record, err)
}

// Requeue ends a task's sessions and puts it back, with its work.
func (t *Tasks) Requeue(ctx context.Context, command deck.Command, id string) (deck.TaskDetail, error) {
	record, err := t.order(ctx, command, id, func(d *draft) error {
		switch d.Status {
		case deck.TaskQueued:
			return errUnchanged
		case deck.TaskDone, deck.TaskCancelled:
			return deck.Errorf(deck.Conflict, "task %s is %s; resume reopens it", d.ID, d.Status)
		default:
			return d.requeue()
		}
	})
	return t.settle(ctx, record, err)
}

// Resume reopens a task, with more to its text.
func (t *Tasks) Resume(ctx context.Context, command deck.Command, id, more string) (deck.TaskDetail, error) {
	record, err := t.order(ctx, command, id, func(d *draft) error {
		key := deck.Digest(command.By.Name, command.Key)
		if command.Key != "" && key == d.Resumed {
			return errUnchanged
		}
		if !d.Status.Finished() && d.Status != deck.TaskBlocked {
			return d.conflict()
		}
		d.Resumed = key
		if strings.TrimSpace(more) != "" {
			d.Prompt, d.Approved, d.Worker.Briefed = paragraphs(d.Prompt, more), "", false
			d.Worker.tell(reopened)
		}
		if d.PullRequest != nil && d.PullRequest.State == deck.PRMerged { // Its branch has had its day.
			d.retire()
			d.Place, d.PullRequest, d.Answered, d.SetUp = Place{}, nil, nil, false
			d.Branch, d.Worktree, d.Commit, d.Verified, d.Approved = "", "", "", "", ""
		}
		return cmp.Or(checkTexts(&d.Record), d.requeue())
	})
	return t.settle(ctx, record, err)
}

// recheck takes a task's work, as it is now, through the verify command again.
func (d *draft) recheck() error {
	switch {
	case d.IsParent():
		return d.hindrance()
	case d.Workspace != deck.InRepo || d.Place.Dir == "" || !d.SetUp:
		return deck.Errorf(deck.Conflict, "task %s has no branch with work on it", d.ID)
	case d.Step != deck.NoStep && d.Step != deck.StepMerge || d.Status == deck.TaskCancelled:
		return d.conflict()
	}
	d.forgive()
	d.enter(deck.TaskInProgress, deck.StepPrepare)
	return nil
}

// Review has a fresh reviewer judge the task's work as it is now.
func (t *Tasks) Review(ctx context.Context, command deck.Command, id string, reviewer deck.Casting) (deck.TaskDetail, error) {
	record, err := t.order(ctx, command, id, func(d *draft) error {
		if reviewer != (deck.Casting{}) && command.By.Role != "" {
			return onlyPeople
		}
		d.Reviewer, d.ReviewAsked = cmp.Or(reviewer, d.Reviewer), true
		d.log("review.asked", "")
		return cmp.Or(checkTexts(&d.Record), t.checkAgent(d.Reviewer.Agent, deck.OtherAgent), d.recheck())
	})
	return t.settle(ctx, record, err)
}

// Publish opens a pull request for work that has none.
func (t *Tasks) Publish(ctx context.Context, command deck.Command, id string) (deck.TaskDetail, error) {
	record, err := t.Store.Task(ctx, id)
	if err == nil {
		record, err = t.order(ctx, command, cmp.Or(record.Winner, id), func(d *draft) error {
			if d.Status != deck.TaskDone && d.Cause != deck.CausePublish && d.Cause != deck.CausePRClosed {
				return d.conflict()
			}
			if d.PullRequest != nil && d.PullRequest.State == deck.PRMerged || d.Commit != "" && d.Commit == d.Place.BaseCommit {
				return deck.Errorf(deck.Conflict, "task %s has nothing to publish", d.ID)
			}
			d.PR, d.PublishAsked = true, true
			d.log("pr.asked", "")
			return d.recheck()
		})
	}
	return t.show(ctx, record, err)
}

// Report takes a worker's word that it cannot go on. That holds once its turn has ended.
func (t *Tasks) Report(ctx context.Context, command deck.Command, reason string) (deck.TaskDetail, error) {
	if command.By.Role != deck.AsWorker {
		return deck.TaskDetail{}, deck.Errorf(deck.Forbidden, "only a task's worker can report it blocked")
	}
	if strings.TrimSpace(reason) == "" {
		return deck.TaskDetail{}, deck.Errorf(deck.Invalid, "give the reason")
	}
	record, err := t.change(ctx, command.By.Task, func(d *draft) error {
		d.Reported = deck.Line(reason, 4*deck.SummaryLimit)
		return nil
	})
	return t.show(ctx, record, err)
}

// MarkSeen takes a task out of the inbox.
func (t *Tasks) MarkSeen(ctx context.Context, id string) (deck.TaskDetail, error) {
	record, err := t.change(ctx, id, func(d *draft) error {
		if d.Needs == "" {
			return errUnchanged
		}
		d.Needs, d.NeedsAt = "", time.Time{}
		return nil
	})
	return t.show(ctx, record, err)
}

// Escalate puts a matter of a task into the inbox at once.
func (t *Tasks) Escalate(ctx context.Context, command deck.Command, id, what string) (deck.TaskDetail, error) {
	record, err := t.change(ctx, id, func(d *draft) error {
		d.by, d.Needs, d.NeedsAt = command.By.Name, deck.Line(what, 4*deck.SummaryLimit), d.now
		d.log("task.escalated", "%s", what)
		return nil
	})
	return t.show(ctx, record, err)
}
