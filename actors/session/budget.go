package session

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

const interruptTimeout = 10 * time.Second

// Budgets knows how each session stands with the caps on spending.
type Budgets interface {
	// Standing returns the budgets that warn or stop a session, if that is known yet. It must not block.
	Standing(session string) (alerts []deck.BudgetAlert, known bool)
	// Check brings the standing up to date before the reply to a hook. It returns well within the hook's patience.
	Check(ctx context.Context, agent, session string, event *deck.Event)
}

// spends reports whether the event leads to a model's next response, so that a budget would stop it.
func spends(kind deck.Kind) bool {
	return kind == deck.KindToolStart || kind == deck.KindPrompt || kind == deck.KindWake
}

func (s *Sessions) checkBudgets(ctx context.Context, report deck.Report) {
	if s.Budgets == nil || !report.Live || report.Check() != nil {
		return
	}
	if i := slices.IndexFunc(report.Events, func(e deck.Event) bool { return spends(e.Kind) }); i >= 0 {
		s.Budgets.Check(ctx, report.Agent, report.Session, &report.Events[i])
	}
}

// Reconsider has sessions take in how they now stand with the budgets.
func (s *Sessions) Reconsider(ctx context.Context, sessions ...string) error {
	done := make(chan result, len(sessions))
	for _, id := range sessions {
		if err := s.send(ctx, id, reconsidered{}, func(r result) { done <- r }); err != nil {
			return err
		}
	}
	for range sessions {
		if _, err := await(ctx, done); err != nil {
			return err
		}
	}
	return nil
}

type reconsidered struct{}

func (reconsidered) handle(d *draft) error {
	d.mindBudget(&deck.Event{}, false)
	return nil
}

// mindBudget follows each event. Over a cap, it stops the agent by its hook if that waits for a reply, or else over its link.
func (d *draft) mindBudget(event *deck.Event, hookWaits bool) {
	alert := d.standing()
	if alert.State != deck.BudgetExceeded {
		return
	}
	working := d.state.Phase == deck.Working || len(d.state.Subagents) > 0
	switch {
	case hookWaits && spends(event.Kind):
		by := d.halt(alert)
		d.result.directive.Stop, d.result.directive.Reason = true, alert.Text
		if event.Subagent == nil {
			d.apply(deck.Event{Kind: deck.KindInterrupt, By: by})
		}
	case working && d.state.StopsOverLink():
		// Any sign of more work gets another try, in case the first came too early.
		d.interrupt = d.interrupt || !d.state.Budget.Halted || spends(event.Kind) || event.Kind == deck.KindRequest
		d.halt(alert)
	}
}

// standing folds in any change, and returns the alert that holds. It asks afresh each time, so no order of messages makes it stale.
func (d *draft) standing() (chosen deck.BudgetAlert) {
	if d.sessions.Budgets == nil || !d.state.Live() {
		return chosen
	}
	alerts, known := d.sessions.Budgets.Standing(d.id)
	shown := &d.state.Budget
	// A stop outranks a warning. The stop that is shown stays, while a warning gives way to one that has yet to alert.
	rank := func(alert deck.BudgetAlert) (rank int) {
		exceeded := alert.State == deck.BudgetExceeded
		for _, holds := range []bool{exceeded, exceeded && alert.Key == shown.Key, shown.Fresh(alert), alert.Key == shown.Key} {
			if rank *= 2; holds {
				rank++
			}
		}
		return rank
	}
	for _, alert := range alerts {
		if (alert.Until.IsZero() || alert.Until.After(d.now)) && (chosen.ID == "" || rank(alert) > rank(chosen)) {
			chosen = alert
		}
	}
	if known && chosen.Key != shown.Key {
		event := deck.Event{Kind: deck.KindBudget, Budget: new(chosen), Text: chosen.Text}
		if chosen.State == deck.WithinBudget {
			event.Text = "The session is within its budgets again."
		}
		d.apply(event)
	}
	return chosen
}

// halt records, once for a turn, that a budget stops it. It returns the budget as who did that.
func (d *draft) halt(alert deck.BudgetAlert) (by string) {
	if by = "budget " + alert.ID; d.state.Budget.Halted {
		return by
	}
	alert.Inbox = true // Whichever session bore the alert, this one needs a person now.
	d.apply(deck.Event{Kind: deck.KindStop, By: by, Budget: &alert, Text: alert.Text})
	d.audit(by, "stopSession", d.id, alert.Text)
	return by
}

// interrupt ends a turn over the session's link.
func (s *Sessions) interrupt(id string) {
	defer s.Problems.Contain("stopping " + id)
	ctx, cancel := context.WithTimeout(context.Background(), interruptTimeout)
	defer cancel()
	if session, live := s.Board.Session(id); live {
		if err := s.stopOverLink(ctx, session); err != nil {
			s.Log.Warn("could not stop a session; a budget tries again at its next step", "session", id, "error", err)
		}
	}
}
