package acp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
	"deckd/drivers/agent/child"
)

// An agent that passes one of these limits is ended.
const (
	maxLine       = 8 << 20 // below the SDK's own
	maxTurnBytes  = 256 << 20
	maxStrayLines = 10_000
	maxUnread     = 1000 // requests in a row whose answers it does not read
)

type object = map[string]any

// wire is the connection to one process.
type wire struct {
	child *child.Child
	conn  *sdk.Connection
	// life ends with the process, and has the reason.
	life    context.Context
	end     context.CancelCauseFunc
	drained chan struct{}

	heard, wrote         chan struct{}
	bytes, stray, unread atomic.Int64
}

func newWire(started *child.Child) *wire {
	w := &wire{child: started, drained: make(chan struct{}), heard: make(chan struct{}, 1), wrote: make(chan struct{}, 1)}
	w.life, w.end = context.WithCancelCause(context.Background())
	return w
}

// serve takes updates ahead of the SDK, whose queue of them drops the connection when a burst fills it. Here the agent waits instead.
func (w *wire) serve(update func(json.RawMessage) error, request sdk.MethodHandler) {
	rest, pass := io.Pipe()
	w.conn = sdk.NewConnection(request, w, rest)
	w.conn.SetLogger(slog.New(slog.DiscardHandler)) // It would log the agent's text.
	go func() {
		defer close(w.drained)
		defer pass.Close()
		if err := w.read(update, pass); err != nil {
			w.end(err)
		}
		w.child.Close()
		w.end(w.child.Wait())
	}()
}

func (w *wire) read(update func(json.RawMessage) error, pass io.Writer) error {
	lines := bufio.NewScanner(w.child.Out)
	lines.Buffer(nil, maxLine)
	for w.life.Err() == nil && lines.Scan() {
		var message struct {
			ID, Params json.RawMessage
			Method     string
		}
		line := lines.Bytes()
		switch err := json.Unmarshal(line, &message); {
		case w.bytes.Add(int64(len(line))) > maxTurnBytes:
			return fmt.Errorf("it wrote over %d MiB in one turn", maxTurnBytes>>20)
		case err != nil || message.ID == nil && message.Method == "": // A wrapper may print lines of its own.
			if w.stray.Add(1) > maxStrayLines {
				return fmt.Errorf("it keeps printing lines that are not of the Agent Client Protocol, such as %q", deck.Line(string(line), deck.SummaryLimit))
			}
			continue
		case message.Method == sdk.ClientMethodSessionUpdate && message.ID == nil:
			if err := update(message.Params); err != nil {
				return err
			}
		case message.ID == nil && message.Method != sdk.ProtocolMethodCancelRequest:
		case message.Method != "" && w.unread.Add(1) > maxUnread:
			return errors.New("it keeps asking without reading the answers")
		default:
			_, _ = fmt.Fprintf(pass, "%s\n", line) // The SDK reads until the pipe is closed.
		}
		deck.Signal(w.heard)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("it sent a message of over %d MiB", maxLine>>20)
	}
	return nil
}

// Write takes one message from the SDK.
func (w *wire) Write(message []byte) (int, error) {
	n, err := w.child.In.Write(message)
	if err != nil {
		w.child.Close()
		<-w.life.Done() // Its end says more than a broken pipe.
	}
	w.unread.Store(0)
	deck.Signal(w.wrote)
	return n, err
}

func (w *wire) await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-w.life.Done():
		return context.Cause(w.life)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// call gives up with ctx even while it writes, since a process that hangs does not read. Only the agent's refusal is an sdk.RequestError.
func call[T any](ctx context.Context, w *wire, method string, params any) (zero T, _ error) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = sdk.SendRequest[T](w.conn, context.WithoutCancel(ctx), method, params)
	}()
	if gone := cmp.Or(w.await(ctx, done), context.Cause(w.life)); gone != nil {
		return zero, gone
	}
	return result, err
}

func forget(signal chan struct{}) {
	select {
	case <-signal:
	default:
	}
}

// Ping implements deck.ChatProcess. The protocol has none, but a method that does not exist gets an answer too.
func (w *wire) Ping(ctx context.Context) error {
	forget(w.heard)
	go func() { _, _ = call[json.RawMessage](ctx, w, "_deckd/ping", object{}) }()
	return w.await(ctx, w.heard)
}

// Wait implements deck.ChatProcess.
func (w *wire) Wait() error {
	<-w.drained
	return context.Cause(w.life)
}

// Close implements deck.ChatProcess.
func (w *wire) Close() { w.child.Close() }
