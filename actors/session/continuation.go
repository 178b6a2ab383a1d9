package session

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// Continuer is who sends the message that goes on after a usage limit.
const Continuer = "continue_after_limit"

// PlanContinuation puts a message for a later time at the head of the queue, once for the turn that failed at the given time.
// It does nothing if anything has been done since, or if the session takes no messages.
func (s *Sessions) PlanContinuation(ctx context.Context, id string, failed time.Time, text string, at time.Time) error {
	_, err := s.ask(ctx, id, inspected(func(d *draft) {
		if !d.state.Abandoned() || d.state.Clocks.Ending.After(failed) || !d.state.Can(deck.CanSend) {
			return
		}
		d.apply(deck.Event{Kind: deck.KindMessage, By: Continuer, Message: &deck.Message{
			ID: "m" + deck.Digest(id, failed.String())[:10], Text: text, Status: deck.MessageQueued, Reason: "the usage limit has yet to reset",
			By: Continuer, At: d.now.Truncate(time.Microsecond).UTC(), SendAt: at.UTC(),
		}})
	}))
	return err
}

// Continue lets that message go if its time has come. Given a reason, it cancels it instead.
func (s *Sessions) Continue(ctx context.Context, id, against string) error {
	_, err := s.ask(ctx, id, inspected(func(d *draft) {
		alert := d.standing()
		waiting := d.state.Continuation()
		switch {
		case waiting == nil || against == "" && (!waiting.Parked || d.now.Before(waiting.SendAt)):
			return
		case against != "":
		case alert.State == deck.BudgetExceeded || d.state.Budget.State == deck.BudgetExceeded:
			against = "the session is over its budget"
		case d.state.Shown() == deck.Waiting:
			against = "a dialog is open in its terminal" // Else it would go whenever a person comes back and closes that.
		}
		message, outcome := waiting.Message, "ok"
		if message.Reason = against; against != "" {
			message.Status, outcome = deck.MessageCancelled, against
		}
		d.mark(message)
		d.entry.Audit = append(d.entry.Audit, deck.AuditEntry{
			ID: deck.NewID(d.now), At: d.now.UTC(), Who: Continuer, Action: "sendMessage", Target: id, Detail: message.Text, Outcome: outcome,
		})
	}))
	return err
}
