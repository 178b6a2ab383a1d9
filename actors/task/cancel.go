package task

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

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
			err = t.remove(ctx, command, record, discard)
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

// cancelFamily returns the task and all below it, each after its parent.
func (t *Tasks) cancelFamily(ctx context.Context, command deck.Command, id string) ([]string, error) {
	record, err := t.change(ctx, id, func(d *draft) error {
		if d.Status.Finished() {
			return errUnchanged
		}
		d.by, d.Proposed = command.By.Name, false
		d.rest(deck.TaskCancelled)
		d.log("task.cancelled", "")
		return nil
	})
	family := []string{record.ID}
	if err != nil || !record.IsParent() {
		return family, err
	}
	children, err := t.Store.Tasks(ctx, Filter{Parent: record.ID})
	for _, child := range children {
		below, failed := t.cancelFamily(ctx, command, child.ID)
		family, err = append(family, below...), cmp.Or(err, failed)
	}
	return family, err
}

func (t *Tasks) remove(ctx context.Context, command deck.Command, record Record, discard bool) error {
	worktree, branch := "", ""
	switch {
	case record.Winner != "":
		winner, err := t.Store.Task(ctx, record.Winner)
		if err != nil {
			return err
		}
		worktree, branch = winner.Worktree, winner.Branch
	case record.Place.Dir == "":
		return nil
	default:
		stays, err := t.removePlace(ctx, record, discard)
		if err != nil {
			return err
		}
		if stays {
			branch = record.Branch
		}
	}
	_, err := t.change(ctx, record.ID, func(d *draft) error {
		if d.by, d.Worktree, d.Branch = command.By.Name, worktree, branch; branch == "" {
			d.retire()
			d.Place, d.SetUp, d.Retired, d.Session = Place{}, false, "", record.Session
		}
		d.Needs, d.NeedsAt = "", time.Time{}
		d.log("task.cleaned", "%s", record.Worktree)
		return nil
	})
	return err
}

// removePlace leaves alone a folder in which any agent still works, such as one that a person has resumed there.
func (t *Tasks) removePlace(ctx context.Context, record Record, discard bool) (branchStays bool, err error) {
	live, err := t.Sessions.List(ctx, false)
	for _, session := range live {
		if detail, _ := t.Sessions.Live(session.ID); deck.Within(record.Place.Dir, detail.Seat.Dir) != detail.Seat.Dir {
			return false, deck.Errorf(deck.Conflict, "session %s runs in %s; end it first", session.ID, record.Place.Dir)
		}
	}
	if err != nil {
		return false, err
	}
	return t.Workspaces.Remove(ctx, record.Place, discard)
}
