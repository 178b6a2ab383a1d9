package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	ackTimeout = 500 * time.Millisecond
	// callTimeout takes its place before a call, which silence lets past a deny. A frozen deckd must cost under a second.
	callTimeout = 800 * time.Millisecond
	// holdSlack lets deckd's own expiry come first.
	holdSlack    = time.Second
	presumedHold = 5 * time.Second
	// A held hook waits this long for a deckd that has gone to come back.
	reconnectFor   = 10 * time.Minute
	reconnectEvery = 200 * time.Millisecond
)

// deliver returns deckd's reply, and whether deckd has dealt with the payload.
// Once a request is held, the same stamp picks it up again on a new connection.
func deliver(socket string, hook deck.Hook) (reply []byte, acknowledged bool) {
	var heldUntil, lostAt time.Time
	for {
		// A deckd that is starting takes a connection that was given up for an agent that no longer waits.
		deadline := time.Now().Add(max(patience(hook), time.Until(heldUntil)))
		reply, err := post(socket, hook, deadline, func(until time.Time) { heldUntil, lostAt, acknowledged = until, time.Time{}, true })
		// deckd can die after it has shown a request, but before it has said that it holds it.
		if heldUntil.IsZero() && errors.Is(err, io.EOF) && mayAsk(hook) {
			heldUntil = time.Now().Add(presumedHold)
		}
		if err == nil || heldUntil.IsZero() {
			return reply, err == nil
		}
		if lostAt.IsZero() {
			lostAt = time.Now()
		}
		orphaned := os.Getppid() != hook.ParentPID
		if orphaned || time.Now().After(heldUntil) || time.Since(lostAt) > reconnectFor {
			return nil, acknowledged
		}
		time.Sleep(reconnectEvery)
	}
}

func mayAsk(hook deck.Hook) bool {
	has := func(word string) bool { return bytes.Contains(hook.Payload, []byte(word)) }
	return has(`"PermissionRequest"`) || hook.Agent == "generic" && (has(`"permission"`) || has(`"question"`))
}

func patience(hook deck.Hook) time.Duration {
	if bytes.Contains(hook.Payload, []byte(`"PreToolUse"`)) {
		return callTimeout
	}
	return ackTimeout
}

// post speaks just enough HTTP for deckd's own replies; net/http would add half again to the hook's time.
func post(socket string, hook deck.Hook, deadline time.Time, held func(until time.Time)) ([]byte, error) {
	conn, err := (&net.Dialer{Deadline: deadline}).Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	head := fmt.Appendf(nil, "POST /v1/hooks/%s HTTP/1.1\r\nHost: deckd\r\nConnection: close\r\nContent-Length: %d\r\n"+
		deck.EventIDHeader+": %s\r\n"+deck.EventTimeHeader+": %d\r\n"+deck.AgentPIDHeader+": %d\r\n"+
		deck.ParentPIDHeader+": %d\r\n"+deck.EntrypointHeader+": %s\r\n"+deck.ProcessingHeader+": 1\r\n",
		hook.Agent, len(hook.Payload), hook.ID, hook.At.UnixMicro(), hook.PID, hook.ParentPID, hook.Entrypoint)
	if hook.StatusLine {
		head = append(head, deck.StatusLineHeader+": 1\r\n"...)
	}
	head = append(head, "\r\n"...)
	if err := conn.SetDeadline(deadline); err != nil {
		return nil, err
	}
	if _, err := (&net.Buffers{head, hook.Payload}).WriteTo(conn); err != nil {
		return nil, err
	}

	reader := bufio.NewReader(conn)
	response, err := readHead(reader)
	if err == nil && response.status == 102 {
		until := time.Now().Add(response.hold)
		held(until)
		if err = conn.SetDeadline(until.Add(holdSlack)); err == nil {
			response, err = readHead(reader)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case response.status >= 400 && response.status < 500:
		return nil, nil // Refused for good: spooling it would not help.
	case response.status != 200 && response.status != 202 || response.length < 0 || response.length > 2*deck.MaxHookBytes:
		return nil, errors.New("deckd is unavailable")
	}
	body := make([]byte, response.length)
	if _, err := io.ReadFull(reader, body); err != nil {
		return nil, err
	}
	if response.status == 202 {
		return body, errors.New("deckd has decided, but not committed")
	}
	return body, nil
}

type responseHead struct {
	status, length int
	hold           time.Duration
}

func readHead(reader *bufio.Reader) (head responseHead, err error) {
	for first := true; ; first = false {
		line, err := reader.ReadSlice('\n')
		if err != nil {
			return head, err
		}
		fields := strings.Fields(string(line))
		if len(fields) == 0 {
			return head, nil
		}
		number, _ := strconv.Atoi(fields[min(1, len(fields)-1)]) // Headers that are no numbers are of no interest.
		switch {
		case first:
			head.status = number
		case strings.EqualFold(fields[0], "Content-Length:"):
			head.length = number
		case strings.EqualFold(fields[0], deck.HoldMillisHeader+":"):
			head.hold = time.Duration(number) * time.Millisecond
		}
	}
}
