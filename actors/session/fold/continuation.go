package fold

import (
	"slices"
	"time"

	"deckd/actors/deck"
)

// Continuation returns the queued message by which deckd will go on after a usage limit, if there is one.
// It is parked at the head of the queue until an event about it lets it go.
func (s *State) Continuation() *Outgoing {
	if i := slices.IndexFunc(s.Outbox, func(o Outgoing) bool { return !o.SendAt.IsZero() && o.Status == deck.MessageQueued }); i >= 0 {
		return &s.Outbox[i]
	}
	return nil
}

// Abandoned reports whether the last turn failed, and neither a person nor deckd has done anything about that.
func (s *State) Abandoned() bool {
	return s.Phase == deck.Errored && s.Clocks.Declined.Before(s.Clocks.Ending) &&
		!slices.ContainsFunc(s.Outbox, func(o Outgoing) bool { return o.At.After(s.Clocks.Ending) })
}

// reopens reports whether a message takes the queue up again after a turn that failed at the given time.
func (o *Outgoing) reopens(failed time.Time) bool {
	if o.SendAt.IsZero() {
		return o.At.After(failed)
	}
	return o.Status == deck.MessageQueued && !o.Parked
}

// declines takes an Esc after a failed turn, which ends nothing, as a person's wish that the turn stay over.
func (s *step) declines() bool {
	e := &s.event
	if e.Kind != deck.KindInterrupt || e.Source != deck.FromTranscript || s.Phase != deck.Errored || !e.At.After(s.Clocks.Ending) {
		return false
	}
	advance(&s.Clocks.Declined, e.At)
	return true
}

// mindContinuation cancels it once the session is no longer as the limit left it.
func (s *step) mindContinuation(before *State) {
	waiting, why := s.Continuation(), ""
	switch e := &s.event; {
	case waiting == nil:
		return
	case s.Phase != deck.Errored || s.Clocks.Work.After(waiting.At):
		why = "the session has gone on"
	case e.Kind == deck.KindMessage && e.Message.Text != "" && e.Message.ID != waiting.ID:
		why = e.By + " sent a message"
	case s.Clocks.Declined.After(s.Clocks.Ending):
		why = "cancelled at its terminal"
	case before.Seat.PID != 0 && e.Seat.PID != 0 && e.Seat.PID != before.Seat.PID && !e.Seat.Respawns:
		why = "the session has been opened again"
	default:
		return
	}
	s.settleMessage(waiting, deck.MessageCancelled, why)
	s.tidyOutbox()
}
