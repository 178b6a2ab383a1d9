package task

import (
	"cmp"
	"context"
	"strings"

	"deckd/actors/deck"
)

func (d *draft) requeue() error {
	if d.IsParent() {
		return d.hindrance()
	}
	d.leaveMerged()
	d.rest(deck.TaskQueued)
	d.ClaimedBy = ""
	d.log("task.requeued", "")
	return nil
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
			if err := d.mayReword(command.By); err != nil {
				return err
			}
			d.Prompt, d.Approved, d.Worker.Briefed = paragraphs(d.Prompt, more), "", false
			d.Worker.tell(reopened)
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

// leaveMerged has further work go to a new branch, since that of a merged pull request has had its day.
func (d *draft) leaveMerged() {
	if d.PullRequest != nil && d.PullRequest.State == deck.PRMerged {
		d.retire()
		d.Place, d.SetUp, d.Branch, d.Worktree = Place{}, false, "", ""
		d.forgetEvidence()
	}
}

// forgetEvidence drops what was true of a branch that the task no longer has.
func (d *draft) forgetEvidence() {
	d.PullRequest, d.Answered, d.Commit, d.Verified, d.Approved = nil, nil, "", "", ""
}
