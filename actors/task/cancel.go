package task

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Cancel ends a task and its children, unless they have finished, and removes their folders if asked.
func (t *Tasks) Cancel(ctx context.Context, command deck.Command, id string, remove, discard bool) (outcome deck.Cancellation, err error) {
	switch {
	case discard && command.By.Role != "":
		return outcome, deck.Errorf(deck.Forbidden, "only a person can discard work")
	case discard && !remove:
		return outcome, deck.Errorf(deck.Invalid, "discarding unpublished work goes with removing the worktree")
	}
	family, err := t.cancelFamily(ctx, command, id)
	if err != nil {
		return outcome, err
	}
	var kept []string
	outcome.LeftWaiting = []deck.Task{}
	for _, member := range slices.Backward(family) {
		record, err := t.until(ctx, member, closed)
		if err == nil && remove {
			var leftovers string
			if leftovers, err = t.remove(ctx, command, record, discard); leftovers != "" {
				outcome.Leftovers = append(outcome.Leftovers, leftovers)
			}
		}
		if deck.CodeOf(err) == deck.Conflict {
			kept, err = append(kept, err.Error()), nil
		}
		var waiting []deck.Task
		if err == nil && record.Status != deck.TaskDone {
			waiting, err = t.Store.Tasks(ctx, Filter{Blocker: member, Open: true})
		}
		if err != nil {
			return outcome, err
		}
		for _, task := range waiting {
			if !slices.ContainsFunc(outcome.LeftWaiting, func(listed deck.Task) bool { return listed.ID == task.ID }) {
				outcome.LeftWaiting = append(outcome.LeftWaiting, task)
			}
		}
	}
	record, err := t.Store.Task(ctx, id)
	outcome.Task, outcome.Kept, outcome.Removed = record.Task, strings.Join(kept, "\n"), remove && len(kept) == 0
	return outcome, err
}

// cancelFamily returns the task and all below it, each after its parent. It is one commit, so that no child outlives a crash.
func (t *Tasks) cancelFamily(ctx context.Context, command deck.Command, id string) ([]string, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	family := []string{id}
	var drafts []*draft
	for i := 0; i < len(family); i++ {
		record, err := t.Store.Task(ctx, family[i])
		var children []deck.Task
		if err == nil && record.IsParent() {
			children, err = t.Store.Tasks(ctx, Filter{Parent: record.ID})
		}
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			family = append(family, child.ID)
		}
		if d := t.draft(record); !d.Status.Finished() {
			d.by, drafts = command.By.Name, append(drafts, d)
			d.rest(deck.TaskCancelled)
			d.log("task.cancelled", "")
		}
	}
	if len(drafts) == 0 {
		return family, nil
	}
	return family, t.commit(ctx, drafts...)
}
