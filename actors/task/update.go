package task

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// Update changes a task, and with a race its runners that have not finished.
func (t *Tasks) Update(ctx context.Context, command deck.Command, id string, change deck.TaskChange) (deck.TaskDetail, error) {
	if command.By.Role != "" && (change.Verify != nil || change.Mode != nil || change.NoReview != nil || change.PR != nil || change.Status != nil) {
		return deck.TaskDetail{}, onlyPeople
	}
	if change.Status != nil && *change.Status == deck.TaskCancelled {
		if change != (deck.TaskChange{Status: change.Status}) {
			return deck.TaskDetail{}, deck.Errorf(deck.Invalid, "a task that is cancelled takes no other change")
		}
		cancelled, err := t.Cancel(ctx, command, id, false, false)
		return t.show(ctx, Record{Task: cancelled.Task}, err)
	}
	record, err := t.until(ctx, id, closed)
	if err == nil {
		err = t.updateFamily(ctx, command, record.ID, change)
	}
	if err != nil || change.Status == nil {
		return t.show(ctx, record, err)
	}
	return t.settle(ctx, record, nil)
}

func (t *Tasks) updateFamily(ctx context.Context, command deck.Command, id string, change deck.TaskChange) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	record, err := t.Store.Task(ctx, id)
	if err != nil {
		return err
	}
	drafts := []*draft{t.draft(record)}
	if len(record.Race) > 0 {
		if change.Agent != nil || change.Model != nil || change.PR != nil && *change.PR {
			return deck.Errorf(deck.Invalid, "task %s is a race; change one of its runners", id)
		}
		runners, err := t.Store.Tasks(ctx, Filter{Parent: id, Open: true})
		for _, runner := range runners {
			record, unread := t.Store.Task(ctx, runner.ID)
			drafts, err = append(drafts, t.draft(record)), cmp.Or(err, unread)
		}
		if err != nil {
			return err
		}
	}
	for _, d := range drafts {
		if change.Prompt != nil && *change.Prompt != d.Prompt || change.Title != nil && *change.Title != d.Title {
			if err := d.mayReword(command.By); err != nil {
				return err
			}
		}
		d.by = command.By.Name
		if err := cmp.Or(t.update(ctx, d, change), d.setStatus(change.Status)); err != nil {
			return err
		}
	}
	return t.commit(ctx, drafts...)
}

// mayReword keeps an agent from spending, on words of its own, the yolo that a person gave to others. The worker reads the title too.
func (d *draft) mayReword(by deck.Principal) error {
	if by.Role != "" && d.Mode == deck.YoloAccess {
		return deck.Errorf(deck.Forbidden, "only a person can change the title or prompt of task %s, since its mode is yolo; escalate it", d.ID)
	}
	return nil
}

// set reports whether it has changed a field, and notes its name.
func set[T comparable](names *[]string, name string, field, value *T) bool {
	if value == nil || *field == *value {
		return false
	}
	*field, *names = *value, append(*names, name)
	return true
}

func (t *Tasks) update(ctx context.Context, d *draft, change deck.TaskChange) error {
	var names []string
	set(&names, "title", &d.Title, change.Title)
	set(&names, "priority", &d.Priority, change.Priority)
	set(&names, "result", &d.Result, change.Result)
	harmless := len(names)
	newVerify := set(&names, "verify command", &d.Verify, change.Verify)
	set(&names, "review", &d.NoReview, change.NoReview)
	set(&names, "publishing", &d.PR, change.PR)
	atAnyTime := len(names)
	set(&names, "mode", &d.Mode, change.Mode)
	if set(&names, "prompt", &d.Prompt, change.Prompt) {
		d.Approved, d.Worker.Briefed = "", false
	}
	if set(&names, "agent", &d.Agent, change.Agent) {
		d.Model, d.Effort, d.Choice, d.Advised = "", "", "", false
		d.retire()
	}
	if model, effort := set(&names, "model", &d.Model, change.Model), set(&names, "effort", &d.Effort, change.Effort); model || effort {
		if d.Worker.Recast = true; model {
			d.Choice, d.Advised = "", false
		}
	}
	switch {
	case len(names) > atAnyTime && d.atWork():
		return deck.Errorf(deck.Conflict, "task %s is at work; requeue it before you change its %s", d.ID, names[atAnyTime])
	case d.Agent == "" && !d.IsParent():
		return deck.Errorf(deck.Invalid, "a task needs an agent")
	case d.PR && d.Workspace != deck.InRepo:
		return deck.Errorf(deck.Invalid, "only a task in a repository can have a pull request")
	}
	// The step that runs has read the old terms, or comes after the one that reads them.
	if newVerify && (d.Step == deck.StepVerify || d.Step == deck.StepReview) ||
		atAnyTime > harmless && (d.Step == deck.StepPublish || d.Step == deck.StepMerge) {
		d.enter(deck.TaskInProgress, deck.StepVerify)
	}
	if change.BlockedBy != nil {
		if d.Workspace == deck.InPortfolio && d.Step == deck.StepGather && !slices.Equal(d.BlockedBy, *change.BlockedBy) {
			return deck.Errorf(deck.Conflict, "portfolio %s has been split; change the blockers of its children", d.ID)
		}
		if err := t.block(ctx, d, *change.BlockedBy); err != nil {
			return err
		}
		names = append(names, "blockers")
	}
	if len(names) > 0 {
		d.log("task.updated", "%s", strings.Join(names, ", "))
	}
	if change.Accept && d.Proposed {
		d.Proposed, d.Needs, d.NeedsAt = false, "", time.Time{}
		if d.log("task.accepted", ""); d.Workspace == deck.InPortfolio {
			d.escalate("it waits to be split into tasks")
		}
	}
	d.Title, d.Result = strings.TrimSpace(d.Title), deck.ClipMiddle(d.Result, deck.TextLimit)
	if d.Agent == deck.AutoAgent && d.Workspace == deck.InPortfolio {
		return cmp.Or(checkTexts(&d.Record), checkAuto(d.Casting))
	}
	return cmp.Or(checkTexts(&d.Record), t.checkAgent(d.Agent))
}

// setStatus is a person's word, which needs no verify command or review.
func (d *draft) setStatus(status *deck.TaskStatus) error {
	switch {
	case status == nil || *status == d.Status:
		return nil
	case d.Step == deck.StepGather:
		return deck.Errorf(deck.Conflict, "the status of task %s follows its children", d.ID)
	case *status == deck.TaskBlocked && d.Step == deck.StepWork: // Its turn would go on, and take the task back to work.
		return deck.Errorf(deck.Conflict, "the worker of task %s is at work; stop its turn, which blocks the task", d.ID)
	case *status == deck.TaskQueued:
		return d.requeue()
	case *status != deck.TaskDone && *status != deck.TaskFailed && *status != deck.TaskBlocked:
		return deck.Errorf(deck.Invalid, "the status can be set to queued, blocked, done, failed or cancelled; claim, start and review lead to the others")
	}
	d.rest(*status)
	if *status != deck.TaskDone {
		d.Cause, d.Reason = deck.CauseStopped, "set by "+d.by
	}
	d.log("task."+string(*status), "set by hand")
	return nil
}
