package orchestrator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
	sessions "deckd/actors/session"
)

// What it may do between the start of a day, or a person's message, and the next of either.
const (
	maxTurns   = 40  // that deckd begins
	maxActions = 100 // changes of any kind
	maxTries   = 5   // at one task

	longestTurn = 10 * time.Minute
	// restAfterError keeps an agent that fails, or is at its plan's limit, from being told of matters in vain.
	restAfterError = 15 * time.Minute
)

func dayOf(now time.Time) time.Time {
	year, month, day := now.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, now.Location())
}

// renewed returns the record with its allowance whole again, if that is due.
func (r Record) renewed(session deck.SessionDetail, now time.Time) Record {
	since := dayOf(now)
	for _, message := range session.Messages {
		if !byDeckd(message) && message.At.After(since) {
			since = message.At
		}
	}
	if since.After(r.Since) {
		r.Since, r.Turns, r.Actions, r.Tries = since, 0, 0, nil
	}
	return r
}

func byDeckd(message deck.Message) bool {
	return message.By == self.By.Name || message.By == sessions.Continuer
}

func beganByDeckd(session *deck.SessionDetail) bool {
	for _, message := range slices.Backward(session.Messages) {
		if message.Status != deck.MessageQueued && message.Status != deck.MessageCancelled && message.Status != deck.MessageFailed {
			return byDeckd(message)
		}
	}
	return false
}

// holding says why it is told of nothing, and when to look again.
func (r Record) holding(session deck.SessionDetail, now time.Time) (why string, until time.Time) {
	tomorrow, rested := dayOf(now).AddDate(0, 0, 1), session.Since.Add(restAfterError)
	switch {
	case r.Turns >= maxTurns:
		return fmt.Sprintf("it has been woken %d times; write to it to let it go on", maxTurns), tomorrow
	case r.Actions >= maxActions:
		return fmt.Sprintf("it has made %d changes; write to it to let it go on", maxActions), tomorrow
	case session.Budget == deck.BudgetExceeded:
		return session.BudgetNote, tomorrow
	case session.State == deck.Errored && session.Reason != deck.DeckdStopped && now.Before(rested):
		return "its last turn failed: " + session.Reason, rested
	}
	return "", time.Time{}
}

// Action is a change that the orchestrator asks for.
type Action struct {
	// Tries names the task that it sets to work, if it does.
	Tries string
	// Spawns means that it starts a worker past the scheduler.
	Spawns bool
}

// Spend runs an action if the allowance has room for it. One that is refused for its input costs nothing.
func (o *Orchestrator) Spend(ctx context.Context, action Action, act func() error) error {
	_, session, _ := o.current()
	unwatched := beganByDeckd(&session)
	if action.Tries != "" {
		found, err := o.Tasks.Get(ctx, action.Tries)
		if err != nil {
			return err
		}
		if unwatched && (found.Cause.IsPersons() || found.Status == deck.TaskCancelled) {
			return deck.Errorf(deck.Forbidden, "task %s was stopped or cancelled, and goes on only at a person's word; escalate it", found.ID)
		}
		action.Tries = found.ID // A task has more than one spelling.
	}
	if action.Spawns && unwatched {
		o.spawning.Lock()
		defer o.spawning.Unlock()
		room, err := o.Tasks.Room(ctx, true)
		if err != nil {
			return err
		}
		if room.Holding != "" {
			return deck.Errorf(deck.TooMany, "no task starts unwatched now, since %s; leave it in the queue", room.Holding)
		}
	}
	err := o.change(ctx, func(r *Record) error {
		switch {
		case r.Actions >= maxActions:
			return deck.Errorf(deck.TooMany, "you have made %d changes since a person last wrote to you; escalate what is left, and end your turn", maxActions)
		case r.Tries[action.Tries] >= maxTries:
			return deck.Errorf(deck.TooMany, "you have tried task %s %d times; escalate it", action.Tries, maxTries)
		}
		r.count(action, 1)
		return nil
	})
	if err != nil {
		return err
	}
	if err = act(); deck.CodeOf(err) == deck.Invalid || deck.CodeOf(err) == deck.Forbidden {
		_ = o.change(ctx, func(r *Record) error { r.count(action, -1); return nil }) // At worst it has one less.
	}
	return err
}

func (r *Record) count(action Action, by int) {
	if r.Actions = max(r.Actions+by, 0); action.Tries != "" {
		r.Tries[action.Tries] = max(r.Tries[action.Tries]+by, 0)
	}
}
