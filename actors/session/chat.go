package session

import (
	"context"
	"slices"

	"deckd/actors/deck"
)

// control reaches a session's agent, and is nil if nothing does.
func (s *Sessions) control(session *deck.SessionDetail) deck.Control {
	if session.Origin == deck.InChat {
		return s.Chats
	}
	return s.controls[session.Agent]
}

// mindUnanswered ends a chat's turn once a request is released or expires, since no dialog takes that over and silence must not decide it.
func (d *draft) mindUnanswered(requests []deck.Request) {
	for _, request := range requests {
		if d.state.InChat() && (request.Status == deck.Released || request.Status == deck.Expired) {
			d.apply(deck.Event{Kind: deck.KindStop, By: request.By, Text: "a request got no answer", RequestID: request.ID})
			d.interrupt = true
		}
	}
}

// SendNow puts a queued message first, and ends the running turn without emptying the queue.
func (s *Sessions) SendNow(ctx context.Context, command deck.Command, name, id string) (deck.Message, error) {
	found, r, err := s.command(ctx, name, promoted{command, id})
	if err == nil && r.directive.Stop {
		err = s.stopOverLink(ctx, found)
	} else if err == nil && r.typed {
		_, err = s.escape(ctx, found, r.hooked)
	}
	return find(found.Messages, r.message), err
}

type promoted struct {
	command deck.Command
	id      string
}

func (m promoted) handle(d *draft) error {
	message, err := d.queuedMessage(m.id)
	view := d.state.View("")
	busy := view.State == deck.Working || view.State == deck.Waiting
	switch d.result.message = message; {
	case m.command.Key != "" && m.command.Key == d.state.Stop.Key:
		return nil
	case err != nil:
		return err
	case message.Status != deck.MessageQueued:
		return deck.Errorf(deck.Conflict, "message %s was cancelled", m.id)
	case busy && !slices.Contains(view.Can, deck.CanStop):
		return deck.Errorf(deck.Conflict, "session %s is out of deckd's reach, so its turn cannot be stopped", d.id)
	}
	d.apply(deck.Event{Kind: deck.KindSendNow, By: m.command.By.Name, Key: m.command.Key, Message: progress(message)})
	if busy {
		d.stopTurn(m.command, &view, progress(message))
	}
	return nil
}
