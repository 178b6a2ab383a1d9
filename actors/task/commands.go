package task

import (
	"context"
	"errors"

	"deckd/actors/deck"
)

// order commits a command's edit once the task's sessions have been closed, so that no step starts beside an old one.
func (t *Tasks) order(ctx context.Context, command deck.Command, id string, edit func(*draft) error) (Record, error) {
	for {
		if _, err := t.until(ctx, id, closed); err != nil {
			return Record{}, err
		}
		record, err := t.change(ctx, id, func(d *draft) error {
			if d.by = command.By.Name; !closed(&d.Record) {
				return errOvertaken
			}
			return edit(d)
		})
		if !errors.Is(err, errOvertaken) {
			return record, err
		}
	}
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
	return deck.Errorf(deck.Conflict, "task %s is %s", d.ID, d.Status.Words())
}

// settle returns a task once the sessions that a command has left without work are closed.
func (t *Tasks) settle(ctx context.Context, record Record, err error) (deck.TaskDetail, error) {
	if err == nil {
		_, err = t.until(ctx, record.ID, closed)
	}
	return t.show(ctx, record, err)
}
