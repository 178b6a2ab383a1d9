package task

import (
	"context"
	"strings"

	"deckd/actors/deck"
)

const startedEvent = "task.started"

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
		d.ClaimedBy = d.by
		d.log("task.claimed", "")
		return nil
	})
	return t.show(ctx, record, err)
}

// start takes a task that nothing hinders to its first step.
func (d *draft) start() {
	d.leaveMerged()
	if !d.Worker.Owed && d.Result != "" {
		d.Worker.Say = goOn
	}
	d.Worker.tell(d.Worker.Say)
	d.forgive()
	d.enter(deck.TaskClaimed, deck.StepPrepare)
	d.ClaimedBy, d.ReviewAsked, d.PublishAsked = d.by, false, false
	if d.StartedAt.IsZero() {
		d.StartedAt = d.now
	}
	d.log(startedEvent, "%s", d.Agent)
}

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
			if len(record.Race) > 0 && d.Status != deck.TaskQueued { // The scheduler was quicker.
				return errUnchanged
			}
			if d.Step != deck.NoStep || d.Status == deck.TaskDone || d.Status == deck.TaskCancelled {
				return d.conflict()
			}
			if d.start(); fresh {
				d.retire()
			}
			return nil
		})
		if err != nil {
			return deck.TaskDetail{}, err
		}
	}
	for _, id := range ids {
		started, err := t.until(ctx, id, func(r *Record) bool { return r.Status != deck.TaskClaimed || r.Step == deck.NoStep })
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
