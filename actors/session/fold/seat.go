package fold

import (
	"slices"
	"strings"

	"deckd/actors/deck"
)

// pin handles the events that move a session on the board.
func (s *step) pin() Effect {
	e := &s.event
	switch {
	case e.Kind == deck.KindSucceeded && (s.Pin != 0 || len(s.Bequest) > 0):
		s.Pin, s.Bequest = 0, nil
	case e.Kind == deck.KindPin && e.Pin != s.Pin:
		s.Pin = e.Pin
	default:
		return Ignored
	}
	return Noted
}

// comeBack drops what an ended session does not bring along when it runs again.
func (s *step) comeBack() {
	if s.Forgotten || s.event.At.Sub(s.UpdatedAt) > deck.PinLifetime {
		s.Pin = 0
	}
	s.Seat.Pane, s.Forgotten, s.Bequest = deck.Pane{}, false, nil
}

// bequeath keeps the queue that an end has just dropped, if another session follows.
func (s *step) bequeath() {
	if s.Phase != deck.Ended || s.Reason != deck.Cleared && !strings.HasPrefix(s.Reason, deck.WentOn) {
		return
	}
	for i := range s.settled {
		dropped := &s.settled[i]
		if dropped.Status != deck.MessageFailed || !dropped.SendAt.IsZero() { // A timed one was for this conversation.
			continue
		}
		s.Bequest = append(slices.Clip(s.Bequest), deck.Message{
			ID: dropped.ID, Text: dropped.Text, Status: deck.MessageQueued, By: dropped.By, At: dropped.At,
		})
		dropped.Status, dropped.Reason = deck.MessageCancelled, "passed on to the session that took its place"
		if kept := s.messageIndex(dropped.ID); kept >= 0 {
			s.Outbox[kept].Status, s.Outbox[kept].Reason = dropped.Status, dropped.Reason
		}
	}
}
