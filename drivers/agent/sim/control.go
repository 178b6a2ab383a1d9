package sim

import (
	"context"

	"deckd/actors/deck"
)

// Control lets messages wake the simulated agents that rest.
func (s *Simulator) Control() deck.Control { return control{s} }

type control struct{ *Simulator }

func (control) Route(session deck.SessionDetail, _ deck.Message) deck.Route {
	if session.State == deck.Working {
		return deck.Route{Note: "it goes with the next tool's result, or when the turn ends"}
	}
	return deck.Route{Name: "simulator"}
}

func (c control) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	if inbox, ok := c.inboxes.Load(session.ID); ok {
		select {
		case inbox.(chan string) <- message.Text:
			return nil
		case <-ctx.Done():
		}
	}
	return deck.Errorf(deck.Unavailable, "the simulated agent is not listening")
}
