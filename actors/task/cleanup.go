package task

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// remove takes the folder of a task that is still as it was read.
func (t *Tasks) remove(ctx context.Context, command deck.Command, record Record, discard bool) (leftovers string, err error) {
	release, err := t.holdStill(ctx, record)
	if err != nil {
		return "", err
	}
	defer release()
	worktree, branch := "", ""
	switch {
	case record.Winner != "":
		winner, err := t.Store.Task(ctx, record.Winner)
		if err != nil {
			return "", err
		}
		worktree, branch = winner.Worktree, winner.Branch
	case record.Place.Dir == "":
		return "", nil
	default:
		remains, err := t.removePlace(ctx, record, discard)
		if err != nil {
			return "", err
		}
		if leftovers = remains.Leftovers; remains.Branch {
			branch = record.Branch
		}
	}
	_, err = t.change(ctx, record.ID, func(d *draft) error {
		if d.by, d.Worktree, d.Branch = command.By.Name, worktree, branch; branch == "" {
			d.retire()
			d.Place, d.SetUp, d.Retired, d.Session = Place{}, false, "", record.Session
		}
		d.Needs, d.NeedsAt = "", time.Time{}
		if leftovers == "" {
			d.log("task.cleaned", "%s", record.Worktree)
		} else {
			d.log("task.cleaned", "%s; its leftovers are in %s", record.Worktree, leftovers)
		}
		return nil
	})
	return leftovers, err
}

// removePlace leaves alone a folder in which any agent still works, such as one that a person has resumed there.
func (t *Tasks) removePlace(ctx context.Context, record Record, discard bool) (deck.Remains, error) {
	live, err := t.Sessions.List(ctx, false)
	for _, session := range live {
		if detail, _ := t.Sessions.Live(session.ID); deck.Within(record.Place.Dir, detail.Seat.Dir) != detail.Seat.Dir {
			return deck.Remains{}, deck.Errorf(deck.Conflict, "session %s runs in %s; end it first", session.ID, record.Place.Dir)
		}
	}
	if err != nil {
		return deck.Remains{}, err
	}
	return t.Workspaces.Remove(ctx, record.Place, discard)
}

// holdStill keeps a finished task so until release, or a worker could start in a folder that is being removed.
func (t *Tasks) holdStill(ctx context.Context, record Record) (release func(), err error) {
	_, err = t.change(ctx, record.ID, func(d *draft) error {
		if d.Seq != record.Seq || !d.Status.Finished() || t.clearing[d.ID] {
			return deck.Errorf(deck.Conflict, "another command has taken task %s in hand meanwhile", d.ID)
		}
		t.clearing[d.ID] = true
		return errUnchanged
	})
	return func() {
		t.writing.Lock()
		defer t.writing.Unlock()
		delete(t.clearing, record.ID)
	}, err
}
