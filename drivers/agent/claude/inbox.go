package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

// Only typing into its terminal gives Claude Code a user's prompt, so each of these has a catch.
var (
	inboxRoute = deck.Route{Name: "inbox socket", Note: "Claude Code tells the model that another session sent it, not you"}
	heldRoute  = deck.Route{Name: inboxRoute.Name, Note: "in this mode Claude Code asks in its terminal first, unless its crossSessionInbound setting is accept"}
	stopRoute  = deck.Route{Name: "Stop hook", Note: "the turn goes on with it, and Claude Code shows it as a hook's feedback"}
	toolRoute  = deck.Route{Name: "PostToolUse hook", Note: "the model reads it as a note beside a tool's result"}
)

// bypassMode is the one in which Claude Code holds an inbox message until a person lets it in.
const bypassMode = "bypassPermissions"

// inbox wakes an idle session through the socket by which sessions message each other. It keeps the user's draft.
type inbox struct {
	home string
	pace pace
	// expected has the message that each session is to confirm, by taking it as a prompt.
	expected sync.Map
}

type expectation struct {
	text    string
	arrived func()
}

// socket returns the path of a session's inbox, or "" for a release or a run without one.
func (i *inbox) socket(session string, pid int) string {
	if i == nil {
		return ""
	}
	var file sessionFile
	text, _ := watch.ReadFile(filepath.Join(i.home, "sessions", strconv.Itoa(pid)+".json"), maxFileBytes)
	if jsonl.Tolerant(text, &file) != nil || file.Session != session || file.Entrypoint != "cli" {
		return ""
	}
	return watch.LocalPath(file.Socket)
}

// Route implements deck.Control. While a turn runs, hooks carry the messages.
func (i *inbox) Route(session deck.SessionDetail, _ deck.Message) deck.Route {
	switch {
	case session.State == deck.Working:
		return deck.Route{Note: "it goes with the next tool's result, or when the turn ends"}
	case i.socket(session.ID, session.PID) == "":
		return deck.Route{Note: "this Claude Code cannot be woken, so it goes when its next turn ends"}
	case session.Mode == bypassMode:
		return heldRoute
	}
	return inboxRoute
}

// Caveat implements deck.Caveats.
func (i *inbox) Caveat(session deck.SessionDetail) string {
	const why = "deckd cannot type into this session's terminal, so "
	if session.Mode == bypassMode || i.socket(session.ID, session.PID) == "" {
		return why + "Claude Code will take a message as a hook's feedback or as from another session, not as your prompt"
	}
	return why + "Claude Code will tell the model that another session sent the message, not you"
}

// Send implements deck.Control.
func (i *inbox) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", i.socket(session.ID, session.PID))
	if err != nil {
		return deck.Errorf(deck.Unavailable, "Claude Code's inbox does not answer")
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// The socket lies in a temporary folder, where another program could have taken its place.
	if listener, err := process.Peer(conn.(*net.UnixConn)); err != nil || listener != session.PID {
		return deck.Errorf(deck.Unavailable, "Claude Code's inbox belongs to another process")
	}
	if err := i.pace.admit(session.PID, strings.TrimSpace(message.Text), time.Now()); err != nil {
		return err
	}
	arrived := make(chan struct{})
	i.expected.Store(session.ID, expectation{strings.TrimSpace(message.Text), sync.OnceFunc(func() { close(arrived) })})
	defer i.expected.Delete(session.ID)

	lines := json.NewEncoder(conn)
	if err := errors.Join(
		lines.Encode(map[string]string{"type": "auth", "token": i.token(session.PID)}),
		lines.Encode(map[string]any{"type": "user", "message": map[string]string{"role": "user", "content": message.Text}}),
	); err != nil {
		return fmt.Errorf("write to Claude Code's inbox: %w", err)
	}
	select {
	case <-arrived:
		return nil
	case <-ctx.Done():
		return errors.New("no prompt followed; Claude Code may be holding it for your approval in its terminal")
	}
}

// token is the one that Claude Code leaves for the user's other sessions. It goes nowhere but back to that process.
func (i *inbox) token(pid int) string {
	dir := filepath.Join(i.home, "sessions")
	entries, _ := os.ReadDir(dir)
	var key struct {
		Token     string `json:"peerToken"`
		ProcStart string `json:"procStart"`
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), strconv.Itoa(pid)+".") && strings.HasSuffix(entry.Name(), ".key") {
			text, _ := watch.ReadFile(filepath.Join(dir, entry.Name()), maxFileBytes)
			if jsonl.Tolerant(text, &key) == nil && (sessionFile{ProcStart: key.ProcStart}).belongsTo(pid) {
				return key.Token
			}
		}
	}
	return ""
}

// prompted is told each prompt that a hook or a transcript shows.
func (i *inbox) prompted(session, text string) {
	if i == nil {
		return
	}
	if expected, ok := i.expected.Load(session); ok && strings.Contains(text, expected.(expectation).text) {
		expected.(expectation).arrived()
	}
}

// carrier says by which route the reply to a hook could take a message along.
func (i *inbox) carrier(p *payload, pid int) deck.Carrier {
	switch {
	case p.AgentID != "":
	case p.Event == "PostToolUse":
		return deck.Carrier{Route: toolRoute, SteerOnly: true}
	case p.Event == "Stop" && (pid == 0 || p.Mode == bypassMode || i.socket(p.Session, pid) == ""):
		return deck.Carrier{Route: stopRoute}
	}
	return deck.Carrier{}
}
