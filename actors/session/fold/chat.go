package fold

import (
	"time"

	"deckd/actors/deck"
)

// Chat marks a session that deckd drives. It stays live between processes, with its queue.
type Chat struct {
	deck.Driving
	// At is when a process last began or ended.
	At time.Time `json:"at,omitzero"`
	// Offer is set where the agent can do less than most.
	Offer deck.Offer `json:"offer,omitempty"`
}

var chatOffer = deck.Offering(deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanSteer, deck.CanMode, deck.CanKill)

// InChat reports whether deckd drives the session.
func (s *State) InChat() bool { return !s.Chat.At.IsZero() }

// StopsOverLink reports whether a turn can be ended without a hook or a key.
func (s *State) StopsOverLink() bool { return s.InChat() || s.Offers.Link.Has(deck.CanStop) }

func (s *step) drives() bool {
	return s.event.Kind == deck.KindChat && s.event.Driving != nil && s.event.Driving.Running
}

// drive takes the start or end of a chat's process, a change of yolo, or what its agent can do.
func (s *step) drive() Effect {
	e := &s.event
	switch {
	case e.Driving == nil && e.Offer != "" && s.InChat():
		s.Chat.Offer = e.Offer
		return Noted
	case e.Driving == nil || *e.Driving == s.Chat.Driving:
		return Ignored
	case e.Driving.Running == s.Chat.Running:
		s.Chat.Driving = *e.Driving
		return Noted
	}
	s.Chat, s.Seat.PID, s.Offers, s.Busy = Chat{*e.Driving, e.At, s.Chat.Offer}, 0, Offers{}, false
	shown, stopped := s.Shown(), s.Stop.Main
	advance(&s.Clocks.Began, e.At)
	s.rest(nil, deck.Withdrawn)
	s.resolve(func(Pending) bool { return true }, deck.Withdrawn)
	if s.Stop = (Stop{Key: s.Stop.Key}); shown != deck.Working && shown != deck.Waiting {
		return Noted
	}
	if stopped {
		s.finish(deck.KindInterrupt, "")
	} else {
		s.finish(deck.KindError, e.Text)
	}
	return Logged
}

// outsideChat reports whether the event is one that a chat passes over. One that shows the agent
// running elsewhere, while deckd has no process for it, ends the chat and leaves an ordinary session.
func (s *step) outsideChat() bool {
	e := &s.event
	switch {
	case !s.InChat() || e.Source == deck.FromDeckd:
		return false
	case e.Kind == deck.KindEnd:
		return true
	case s.Chat.Running || e.Kind == deck.KindFacts:
		return false
	case (e.Kind == deck.KindStart || e.Kind == deck.KindPrompt) && e.At.After(s.Chat.At):
		s.Chat, s.Hooked = Chat{}, false
		return false
	}
	return true // The last words of a process that is gone.
}
