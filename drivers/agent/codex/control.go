package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

var (
	linkRoute  = deck.Route{Name: "app-server"}
	queueRoute = deck.Route{Name: "queue", Note: "Codex takes it from its own queue within about ten seconds"}
)

// control reaches threads on the shared server through the link, and others through Codex's queue.
type control struct {
	link     *link
	receipts *receipts
	home     home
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
	return queueRoute
}

func (c control) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	outcome := make(chan error, 1)
	if message.Route != linkRoute {
		defer c.receipts.expect(session.ID, strings.TrimSpace(message.Text), outcome)()
		if err := c.enqueue(ctx, session, message); err != nil {
			return err
		}
		return awaitReceipt(ctx, outcome)
	}
	defer c.receipts.expect(session.ID, message.ID, outcome)()
	forgetTurn := func() {}
	err := c.onThread(ctx, session.ID, func(t *thread) error {
		params := object{"threadId": t.id, "input": appserver.Text(message.Text), "clientUserMessageId": message.ID}
		if t.turn != nil && message.Steer {
			// Codex shows it only after the running tool, which can take hours. Its acceptance has to do.
			params["expectedTurnId"] = t.turn.id
			err := t.call("turn/steer", params, nil)
			if refusal, refused := errors.AsType[*appserver.Refusal](err); refused {
				return deck.Errorf(deck.Unavailable, "%s", refusal)
			}
			t.receipts.confirm(t.id, message.ID, err)
			return err
		}
		if t.status.Active() { // Starting a turn would steer this one.
			return deck.Errorf(deck.Unavailable, "a turn has just begun")
		}
		var started struct{ Turn appserver.Turn }
		err := t.call("turn/start", params, &started)
		forgetTurn = t.receipts.expect(t.id, started.Turn.ID, outcome)
		return err
	})
	defer forgetTurn()
	if err != nil {
		return err
	}
	return awaitReceipt(ctx, outcome)
}

// enqueue uses the session's own program, which is sure to agree with it on the queue's format.
func (c control) enqueue(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	program, err := (&gopsutil.Process{Pid: int32(session.PID)}).Exe() //nolint:gosec // A process id fits.
	if err != nil || !isProcess(session.PID) {
		return deck.Errorf(deck.Unavailable, "deckd cannot find the session's process")
	}
	command := exec.CommandContext(ctx, program, "queue", "--thread="+session.ID, "--message="+message.Text)
	command.Env, command.WaitDelay = append(os.Environ(), "CODEX_HOME="+string(c.home)), time.Second
	output, err := command.CombinedOutput()
	if err != nil && ctx.Err() == nil {
		return deck.Errorf(deck.Conflict, "codex queue: %v: %s", err, deck.LastLine(string(output), deck.SummaryLimit))
	}
	return err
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
			for _, a := range t.asks {
				t.tell("", deck.Event{Kind: deck.KindWithdrawn, RequestID: a.id, Text: "the turn was stopped"})
			}
		}
		return failures
	})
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
	if refusal, refused := errors.AsType[*appserver.Refusal](err); refused {
		return deck.Errorf(deck.Conflict, "%s", deck.Line(refusal.Error(), 2*deck.SummaryLimit))
	}
	return err
}
