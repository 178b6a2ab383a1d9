package fold

import (
	"slices"

	"deckd/actors/deck"
)

const maxAlerted = 16

// Budget is how the session stands with the budget that it is worst off with.
type Budget struct {
	State  deck.BudgetState `json:"state,omitempty"`
	Key    string           `json:"key,omitempty"`
	Note   string           `json:"note,omitempty"`
	Unseen bool             `json:"unseen,omitempty"`
	// Halted means that the budget has stopped this turn.
	Halted bool `json:"halted,omitempty"`
	// Alerted holds the keys that have been in the inbox, and so never are again.
	Alerted []string `json:"alerted,omitempty"`
}

// Fresh reports whether an alert has yet to put the session in the inbox.
func (b *Budget) Fresh(alert deck.BudgetAlert) bool {
	return alert.Inbox && !slices.Contains(b.Alerted, alert.Key)
}

// budget takes a change of standing, or a stop by a budget.
func (s *step) budget() Effect {
	e, b := &s.event, &s.Budget
	if e.Budget == nil {
		return Ignored
	}
	if e.Budget.Key != b.Key {
		*b = Budget{State: e.Budget.State, Key: e.Budget.Key, Alerted: b.Alerted}
	}
	if b.State != deck.WithinBudget {
		b.Note, b.Halted = e.Text, b.Halted || e.Kind == deck.KindStop
	}
	if b.Fresh(*e.Budget) {
		b.Unseen, b.Alerted = true, bounded(slices.Clip(b.Alerted), maxAlerted, b.Key)
	}
	return Logged
}

// beginsTurn reports whether the event opens a turn that a budget has yet to stop. A call may be a sibling of the one that it did.
func (s *step) beginsTurn(before deck.State) bool {
	e := &s.event
	resumes := before != deck.Working && before != deck.Waiting && s.Shown() == deck.Working
	return e.Kind == deck.KindPrompt && e.Source == deck.FromHook || e.Source == deck.FromLink && resumes && e.Kind != deck.KindToolStart
}
