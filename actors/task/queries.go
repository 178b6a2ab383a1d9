package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

const shownEvents = 100

// Get returns all of a task.
func (t *Tasks) Get(ctx context.Context, id string) (deck.TaskDetail, error) {
	record, err := t.Store.Task(ctx, id)
	detail := deck.TaskDetail{Task: record.Task, TaskWork: record.TaskWork}
	if err == nil {
		detail.Events, err = t.Store.TaskEvents(ctx, record.ID, "", shownEvents)
	}
	if err == nil && record.IsParent() {
		detail.Children, err = t.Store.Tasks(ctx, Filter{Parent: record.ID})
	}
	if len(record.Race) > 0 && record.Status.Finished() {
		detail.Children = ranked(detail.Children)
	}
	if err == nil && record.Status == deck.TaskQueued {
		detail.Outlook, err = t.outlook(ctx, &detail)
	}
	if len(record.Reviews) > 0 && record.Step == deck.NoStep && record.Place.Branch != "" {
		// A person may have committed since, and a verdict must not pass for one on that. Without the branch, the last look stands.
		head, _ := t.Workspaces.Head(ctx, record.Place)
		detail.Commit = cmp.Or(head, detail.Commit)
	}
	detail.CostUSD = cmp.Or(t.cost(ctx, record.Sessions), detail.CostUSD)
	return detail, err
}

// List returns tasks, oldest first, or the ready ones in the order in which they start.
func (t *Tasks) List(ctx context.Context, filter Filter) ([]deck.Task, error) {
	if filter.Status != "" && !slices.Contains(filter.Status.Values(), filter.Status) {
		return nil, deck.Errorf(deck.Invalid, "the status is one of %v", filter.Status.Values())
	}
	return t.Store.Tasks(ctx, filter)
}

// Diff returns what a task, or the winner of a race, has changed.
func (t *Tasks) Diff(ctx context.Context, id string, stat bool) (deck.TaskDiff, error) {
	record, err := t.Store.Task(ctx, id)
	switch {
	case err != nil:
		return deck.TaskDiff{}, err
	case record.Winner != "":
		return t.Diff(ctx, record.Winner, stat)
	case record.Place.Branch == "":
		return deck.TaskDiff{}, deck.Errorf(deck.Conflict, "task %s has no branch", record.ID)
	}
	return t.Workspaces.Diff(ctx, record.Place, "", stat)
}

// cost is nil unless all that the sessions have used has a price.
func (t *Tasks) cost(ctx context.Context, sessions []string) *float64 {
	usd, responses, unpriced, err := t.spent(ctx, sessions, time.Time{})
	if err != nil || responses == 0 || len(unpriced) > 0 {
		return nil
	}
	return &usd
}

func (t *Tasks) spent(ctx context.Context, sessions []string, since time.Time) (usd float64, responses int64, unpriced []string, err error) {
	for _, session := range sessions {
		totals, err := t.Spent(ctx, session, since)
		if err != nil {
			return 0, 0, nil, err
		}
		usd, responses, unpriced = usd+*cmp.Or(totals.CostUSD, new(0.0)), responses+totals.Responses, append(unpriced, totals.Unpriced...)
	}
	return usd, responses, slices.Compact(slices.Sorted(slices.Values(unpriced))), nil
}
