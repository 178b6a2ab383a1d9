package codex

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// The hook that ends a turn can come before the record of how it ended.
const recheckEvery, rechecks = 25 * time.Millisecond, 40

var (
	queueRoute   = deck.Route{Name: "queue", Note: "Codex takes it from its own queue within about ten seconds"}
	pausedRoute  = deck.Route{Note: "Codex takes no message after an interrupted turn; it goes after the next prompt that you type there"}
	cloggedRoute = deck.Route{Note: "an earlier message still lies in Codex's own queue"}
)

// routeByQueue is for an idle terminal outside the shared server.
func (c control) routeByQueue(session deck.SessionDetail) deck.Route {
	if lastTurn(session.Transcript) == turnAborted {
		return pausedRoute
	}
	if since, ok := c.clogged.Load(session.ID); ok && session.Since.Equal(since.(time.Time)) {
		return cloggedRoute
	}
	c.clogged.Delete(session.ID)
	return queueRoute
}

func (c control) sendByQueue(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	last := lastTurn(session.Transcript)
	for i := 0; last == turnStarted && i < rechecks && ctx.Err() == nil; i++ {
		time.Sleep(recheckEvery)
		last = lastTurn(session.Transcript)
	}
	if last == turnAborted {
		return deck.Errorf(deck.Unavailable, "%s", pausedRoute.Note)
	}
	outcome := make(chan error, 1)
	defer c.receipts.expect(session.ID, strings.TrimSpace(message.Text), outcome)()
	defer c.receipts.expect(session.ID, message.ID, outcome)() // The link may be back by then.
	if err := c.enqueue(ctx, session, message); err != nil {
		return asConflict(err)
	}
	return awaitReceipt(ctx, outcome)
}

// enqueue uses the session's own program, which is sure to agree with it on the queue's format.
// It talks to a private server, since `codex queue` takes the text as an argument, which other users can read.
func (c control) enqueue(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	program, err := (&gopsutil.Process{Pid: int32(session.PID)}).Exe() //nolint:gosec // A process id fits.
	if err != nil || !isProcess(session.PID) {
		return deck.Errorf(deck.Unavailable, "deckd cannot find the session's process")
	}
	command := exec.CommandContext(ctx, program, "app-server")
	command.Dir, command.Env = string(c.home), append(os.Environ(), "CODEX_HOME="+string(c.home))
	conn, err := appserver.Start(ctx, command)
	if err != nil {
		return deck.Errorf(deck.Conflict, "open Codex's queue: %v", err)
	}
	defer conn.Close()

	var queue struct {
		Data []struct{ ClientUserMessageID string }
	}
	if err := conn.Call(ctx, "thread/queue/list", object{"threadId": session.ID}, &queue); err != nil {
		return deck.Errorf(deck.Conflict, "read Codex's queue: %s", deck.Line(err.Error(), deck.SummaryLimit))
	}
	for _, entry := range queue.Data {
		// Codex removes an entry only after it has started on it.
		if !slices.ContainsFunc(session.Messages, func(m deck.Message) bool {
			return m.ID == entry.ClientUserMessageID && m.Status == deck.MessageDelivered
		}) {
			c.clogged.Store(session.ID, session.Since)
			return deck.Errorf(deck.Unavailable, "%s", cloggedRoute.Note)
		}
	}
	return conn.Call(ctx, "thread/queue/add", userMessage(session.ID, message), nil)
}
