package fold

import "deckd/actors/deck"

func (s *step) noteEnding(how deck.Kind) {
	if how == deck.KindInterrupt {
		return
	}
	moment := deck.Moment{Session: s.ID, Outcome: deck.OutcomeFinished, At: s.event.At}
	if how == deck.KindError {
		moment.Outcome, s.Failure = deck.OutcomeFailed, s.Reason
	}
	s.moments = append(s.moments, moment)
}

// noteWait comes when the shown state has changed.
func (s *step) noteWait(before *State) {
	if before.Shown() == deck.Waiting {
		at := s.event.At
		s.moments = append(s.moments, deck.Moment{Session: s.ID, Outcome: deck.OutcomeWaiting, At: at, Waited: max(at.Sub(before.Since), 0)})
	}
}
