// Package appserver is a client of Codex's app-server: JSON-RPC in WebSocket frames on the shared one's socket, or in lines to a private one.
package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"

	"deckd/config/build"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/process"
)

const (
	// clientName is one that Codex exempts from naming the server. With any other, the first client
	// becomes the originator of the user's later threads, and each one rewrites their User-Agent.
	clientName = "codex_app_server_daemon"

	callTimeout     = 20 * time.Second
	maxMessageBytes = 128 << 20
	// maxBacklog bounds the messages that await their turn. Past it the connection ends, and the next one catches up.
	maxBacklog = 4096
)

// The notifications that only a tap gets.
const (
	ReplyDelta    = "item/agentMessage/delta"
	PlanDelta     = "item/plan/delta"
	ThinkingDelta = "item/reasoning/summaryTextDelta"
	ThinkingBreak = "item/reasoning/summaryPartAdded"
	HookCompleted = "hook/completed"
)

var (
	tapped = []string{ReplyDelta, PlanDelta, ThinkingDelta, ThinkingBreak, HookCompleted}
	// unwanted are the frequent notifications that deckd has no use for.
	unwanted = []string{
		"item/reasoning/textDelta", "item/commandExecution/outputDelta", "item/fileChange/outputDelta", "item/mcpToolCall/progress",
		"turn/diff/updated", "hook/started", "account/rateLimits/updated", "thread/tokenUsage/updated",
	}
)

// ErrAbsent means that no server listens.
var ErrAbsent = errors.New("no app-server listens")

// Message is a notification, or with an ID a request, from the server.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	// EmittedAt is in Unix milliseconds. Requests have none.
	EmittedAt int64 `json:"emittedAtMs"`
}

type frame struct {
	Message
	Result json.RawMessage `json:"result"`
	Error  *Refusal        `json:"error"`
}

// wire carries whole messages.
type wire struct {
	read  func(context.Context) ([]byte, error)
	write func(context.Context, []byte) error
	close func()
	tap   func(Message) // may be nil
}

// Conn is one connection. Its calls belong to one goroutine.
// It has no way to send an error: Codex would take that for the user's refusal.
type Conn struct {
	PID     int // the server's, where the system tells
	Version string

	wire    wire
	inbox   chan Message
	replies chan frame
	lost    chan struct{}
	cause   error // set before lost closes
	lastID  int
}

// Socket is where the server of a Codex home listens.
func Socket(home string) string {
	return filepath.Join(home, "app-server-control", "app-server-control.sock")
}

func dial(ctx context.Context, socket string) (conn net.Conn, pid int, err error) {
	// The link's own path may be too long for a socket address.
	if socket, err = filepath.EvalSymlinks(socket); err == nil {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%w: %w", ErrAbsent, err)
	}
	pid, _ = process.Peer(conn.(*net.UnixConn)) // Without it, the server's exit is just not watched.
	return conn, pid, nil
}

// Listener returns the process that serves a socket, or 0.
func Listener(socket string) int {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	conn, pid, err := dial(ctx, socket)
	if err == nil {
		_ = conn.Close()
	}
	return pid
}

// Dial joins a server. The connection ends with ctx.
func Dial(ctx context.Context, socket string) (*Conn, error) {
	opening, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	raw, pid, err := dial(opening, socket)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return raw, nil }}
	//nolint:bodyclose // The library owns the body.
	frames, _, err := websocket.Dial(opening, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	frames.SetReadLimit(maxMessageBytes)
	return open(ctx, pid, wire{
		read: func(ctx context.Context) ([]byte, error) {
			_, text, err := frames.Read(ctx)
			return text, err
		},
		write: func(ctx context.Context, text []byte) error { return frames.Write(ctx, websocket.MessageText, text) },
		close: func() { _ = frames.CloseNow() },
	})
}

func open(ctx context.Context, pid int, w wire) (*Conn, error) {
	c := &Conn{PID: pid, wire: w, inbox: make(chan Message, maxBacklog), replies: make(chan frame, 1), lost: make(chan struct{})}
	go func() {
		c.cause = c.read(ctx)
		c.Close()
		close(c.lost)
	}()

	skipped := unwanted
	if w.tap == nil {
		skipped = slices.Concat(unwanted, tapped)
	}
	var hello struct{ UserAgent string }
	err := c.Call(ctx, "initialize", Object{
		"clientInfo":   Object{"name": clientName, "title": "deckd", "version": build.Version},
		"capabilities": Object{"experimentalApi": true, "optOutNotificationMethods": skipped},
	}, &hello)
	if err == nil {
		err = c.write(ctx, Object{"method": "initialized"})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	_, release, _ := strings.Cut(hello.UserAgent, "/")
	c.Version, _, _ = strings.Cut(release, " ")
	return c, nil
}

func (c *Conn) read(ctx context.Context) error {
	for {
		text, err := c.wire.read(ctx)
		if err != nil {
			return err
		}
		var received frame
		if err := jsonl.Tolerant(text, &received); err != nil {
			return fmt.Errorf("read a message: %w", err)
		}
		if received.Method == "" {
			select {
			case c.replies <- received:
			default: // Nobody called.
			}
			continue
		}
		if c.wire.tap != nil {
			if c.wire.tap(received.Message); slices.Contains(tapped, received.Method) {
				continue
			}
		}
		select {
		case c.inbox <- received.Message:
		default:
			return errors.New("too many messages are waiting")
		}
	}
}

// Inbox yields the server's messages in order.
func (c *Conn) Inbox() <-chan Message { return c.inbox }

// Lost closes when the connection has ended.
func (c *Conn) Lost() <-chan struct{} { return c.lost }

// Close ends the connection.
func (c *Conn) Close() { c.wire.close() }

// Call performs a method. Any error but a Refusal ends the connection, and leaves open whether the server acted.
func (c *Conn) Call(ctx context.Context, method string, params Object, result any) error {
	c.lastID++
	err := c.write(ctx, Object{"id": c.lastID, "method": method, "params": params})
	for deadline := time.After(callTimeout); err == nil; {
		select {
		case reply := <-c.replies:
			switch {
			case string(reply.ID) != strconv.Itoa(c.lastID):
			case reply.Error != nil:
				return reply.Error
			case result == nil:
				return nil
			default:
				if err = jsonl.Tolerant(reply.Result, result); err == nil {
					return nil
				}
			}
		case <-c.lost:
			err = c.cause
		case <-deadline:
			err = errors.New("no reply")
		}
	}
	c.Close()
	return fmt.Errorf("%s: %w", method, err)
}

// Respond answers one of the server's requests.
func (c *Conn) Respond(ctx context.Context, id json.RawMessage, result Object) error {
	return c.write(ctx, Object{"id": id, "result": result})
}

func (c *Conn) write(ctx context.Context, message Object) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return c.wire.write(ctx, text)
}
