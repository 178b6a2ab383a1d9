package task

import (
	"context"
	"strings"
	"time"

	"deckd/actors/deck"
)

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
