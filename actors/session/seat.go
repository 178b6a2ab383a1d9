package session

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Pin gives a session, live or ended, its weight in the board's order.
func (s *Sessions) Pin(ctx context.Context, name string, weight int) (deck.Session, error) {
	if weight < -deck.MaxPin || weight > deck.MaxPin {
		return deck.Session{}, deck.Errorf(deck.Invalid, "the weight must be from -%d to %[1]d", deck.MaxPin)
	}
	found, _, err := s.command(ctx, name, applied{{Kind: deck.KindPin, Pin: weight}})
	return found.Session, err
}

// Pinned lists the sessions that have a pin, in the board's order.
func (s *Sessions) Pinned(ctx context.Context) ([]deck.Session, error) {
	pinned := slices.DeleteFunc(s.Board.Sessions(), func(live deck.Session) bool { return live.Pin == 0 })
	ended, err := s.Store.PinnedSessions(ctx)
	for _, state := range ended {
		if _, live := s.Board.Session(state.ID); !live && state.Pin != 0 && !state.Forgotten && time.Since(state.UpdatedAt) <= deck.PinLifetime {
			pinned = append(pinned, state.View(s.Machine).Session)
		}
	}
	slices.SortFunc(pinned, func(a, b deck.Session) int { return deck.CompareSessions(&a, &b) })
	return pinned, err
}

// Succeed gives a session the position and the queue of the one whose seat it has taken. A repeat changes nothing.
func (s *Sessions) Succeed(ctx context.Context, before, after string) error {
	var legacy applied
	if _, err := s.ask(ctx, before, inspected(func(d *draft) {
		view := d.state.View("")
		legacy = applied{{Kind: deck.KindFacts, Seat: deck.Seat{SeatedAt: view.Seated()}}}
		if view.Pin != 0 {
			legacy = append(legacy, deck.Event{Kind: deck.KindPin, Pin: view.Pin})
		}
		for _, message := range d.state.Bequest {
			legacy = append(legacy, deck.Event{Kind: deck.KindMessage, Message: &message, By: message.By})
		}
	})); err != nil {
		return err
	}
	if _, err := s.ask(ctx, after, inspected(func(d *draft) {
		for _, event := range legacy {
			var known bool
			if event.Message != nil {
				_, known = d.state.Message(event.Message.ID)
			}
			if !known && d.state.Live() {
				d.apply(event)
			}
		}
	})); err != nil {
		return err
	}
	_, err := s.ask(ctx, before, applied{{Kind: deck.KindSucceeded}})
	return err
}

// inspected is a step inside a session's actor.
type inspected func(*draft)

func (m inspected) handle(d *draft) error {
	m(d)
	return nil
}
