package codex

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

var linkRoute = deck.Route{Name: "app-server"}

// control reaches threads on the shared server through the link, and others through Codex's queue.
type control struct {
	link     *link
	receipts *receipts
	home     home
	// clogged has, for a session whose queue held a message, the time of the state in which it did.
	clogged *sync.Map
}

func (c control) Route(session deck.SessionDetail, _ deck.Message) deck.Route {
	switch {
	case c.link.has(session.ID):
		return linkRoute
	case session.State == deck.Working:
		return deck.Route{Note: "it goes with Codex's next hook"}
	case session.PID == 0 || isExec(session.PID):
		return deck.Route{Note: "it goes with the end of Codex's next turn"}
	}
	return c.routeByQueue(session)
}

func (c control) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	if message.Route != linkRoute {
		return c.sendByQueue(ctx, session, message)
	}
	return c.deliver(ctx, session.ID, message, userMessage(session.ID, message))
}

// deliver starts a turn or steers one, and waits until Codex has taken the message.
func (c control) deliver(ctx context.Context, id string, message deck.Message, params object) error {
	outcome := make(chan error, 1)
	defer c.receipts.expect(id, message.ID, outcome)()
	forgetTurn := func() {}
	err := c.onThread(ctx, id, func(t *thread) error {
		if t.turn != nil && message.Steer {
			// Codex may take it only later, and drops it if the turn is stopped first.
			params["expectedTurnId"] = t.turn.id
			err := t.call("turn/steer", params, nil)
			if refusal, refused := errors.AsType[*appserver.Refusal](err); refused {
				return deck.Errorf(deck.Unavailable, "%s", refusal)
			}
			forgetTurn = t.receipts.expect(t.id, t.turn.id, outcome)
			return err
		}
		if t.status.Active() { // Starting a turn would steer this one.
			return deck.Errorf(deck.Unavailable, "a turn has just begun")
		}
		var started struct{ Turn appserver.Turn }
		err := t.call("turn/start", params, &started)
		if refusal, refused := errors.AsType[*appserver.Refusal](err); refused && refusal.Busy() {
			return deck.Errorf(deck.Unavailable, "a turn has just begun")
		}
		forgetTurn = t.receipts.expect(t.id, started.Turn.ID, outcome)
		return err
	})
	defer forgetTurn()
	if err != nil {
		return err
	}
	return awaitReceipt(ctx, outcome)
}

func userMessage(thread string, message deck.Message) object {
	return object{"threadId": thread, "input": appserver.Text(message.Text), "clientUserMessageId": message.ID}
}

// Stop interrupts the subagents too, which would otherwise go on.
func (c control) Stop(ctx context.Context, session deck.SessionDetail) error {
	return c.onThread(ctx, session.ID, func(root *thread) (failures error) {
		for _, t := range root.threads {
			if t.root != root || t.turn == nil {
				continue
			}
			if err := t.call("turn/interrupt", object{"threadId": t.id, "turnId": t.turn.id}, nil); err != nil {
				failures = errors.Join(failures, fmt.Errorf("interrupt the turn: %w", err))
				continue
			}
			t.turn.interrupted = true
			for _, a := range t.asks {
				t.tell("", deck.Event{Kind: deck.KindWithdrawn, RequestID: a.id, Text: "the turn was stopped"})
			}
			if err := t.endCommands(); err != nil {
				failures = errors.Join(failures, fmt.Errorf("end the turn's commands: %w", err))
			}
		}
		return failures
	})
}

// endCommands ends what the turn still runs, which an interrupt leaves alive. What earlier turns started goes on.
func (t *thread) endCommands() error {
	if len(t.turn.commands) == 0 {
		return nil
	}
	var running struct {
		Data []struct{ ItemID, ProcessID string }
	}
	err := t.call("thread/backgroundTerminals/list", object{"threadId": t.id}, &running)
	for _, command := range running.Data {
		if t.turn.commands[command.ItemID] {
			err = errors.Join(err, t.call("thread/backgroundTerminals/terminate", object{"threadId": t.id, "processId": command.ProcessID}, nil))
		}
	}
	return err
}

func (c control) onThread(ctx context.Context, id string, errand func(*thread) error) error {
	s := c.link.current.Load()
	if s == nil {
		return linkLost
	}
	err := s.do(ctx, func() error {
		if s.threads[id] == nil {
			return linkLost
		}
		return errand(s.threads[id])
	})
	return asConflict(err)
}

func asConflict(err error) error {
	if refusal, refused := errors.AsType[*appserver.Refusal](err); refused {
		return deck.Errorf(deck.Conflict, "%s", deck.Line(refusal.Error(), 2*deck.SummaryLimit))
	}
	return err
}
