package server

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/terminal"
	"deckd/api/ops"
)

const (
	// maxViews bounds the live terminals, each of which is a process.
	maxViews      = 64
	maxKeysBytes  = 256 << 10 // one paste
	attachmentKey = "attachment"
	// sizeCheckPause is how long after output a viewer's size is compared with the terminal's.
	sizeCheckPause = 500 * time.Millisecond
)

type attachment struct {
	session deck.SessionDetail
	size    deck.TerminalSize
	conn    *conn
	grant   access.Grant
}

func (r *run) attach() func(*fiber.Ctx, access.Grant) error {
	views := make(chan struct{}, maxViews)
	upgrade := websocket.New(func(socket *websocket.Conn) { // guardBrowser has checked the origin.
		code, reason := websocket.CloseTryAgainLater, "too many terminals are being shown"
		select {
		case views <- struct{}{}:
			defer func() { <-views }()
			code, reason = r.show(socket, socket.Locals(attachmentKey).(attachment))
		default:
		}
		if code != 0 {
			sayGoodbye(socket, code, reason)
		}
	})
	return func(c *fiber.Ctx, grant access.Grant) error {
		if !websocket.IsWebSocketUpgrade(c) {
			return deck.Errorf(deck.Invalid, "a live terminal is a WebSocket")
		}
		var in ops.Attachment
		if err := bind(c, ops.AttachSession.Spec, &in); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
		defer cancel()
		found, err := r.Sessions.Find(ctx, in.ID)
		switch {
		case err != nil:
		case in.Typing && (!grant.Scope.Includes(deck.ScopeAct) || r.insideAgent(connOf(c))):
			err = deck.Errorf(deck.Forbidden, "typing needs scope act, from outside any agent")
		case !slices.Contains(found.Can, deck.CanAttach):
			err = deck.Errorf(deck.Conflict, "session %s is not in one of deckd's terminals", found.ID)
		}
		if in.Typing {
			r.audit(&ops.Spec{Name: ops.AttachSession.Name, Audited: true}, &call{Command: deck.Command{By: grant.Principal}, target: cmp.Or(found.ID, in.ID), detail: "typing"}, err)
		}
		if err != nil {
			return err
		}
		c.Locals(attachmentKey, attachment{found, deck.TerminalSize{Columns: in.Columns, Rows: in.Rows, Typing: in.Typing}, connOf(c), grant})
		return upgrade(c)
	}
}

func sayGoodbye(socket *websocket.Conn, code int, reason string) {
	const mostInAFrame = 120
	_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, deck.Clip(reason, mostInAFrame)), time.Now().Add(time.Second))
}

// show passes bytes both ways until one side ends. It returns what is left to tell the client.
func (r *run) show(socket *websocket.Conn, a attachment) (code int, reason string) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	view, size, err := r.Terminals.View(ctx, a.session, a.size)
	if cancel(); err != nil {
		return websocket.CloseNormalClosure, err.Error()
	}
	gone, closed, drawn := make(chan struct{}), make(chan struct{}), make(chan struct{}, 1)
	var writing sync.Mutex
	write := func(kind int, message []byte) error {
		writing.Lock()
		defer writing.Unlock()
		return cmp.Or(socket.SetWriteDeadline(time.Now().Add(streamWriteTimeout)), socket.WriteMessage(kind, message))
	}
	tell := func(size deck.TerminalSize) error {
		text, err := json.Marshal(size)
		return cmp.Or(err, write(websocket.TextMessage, text))
	}
	typing := size.Typing
	_ = tell(size) // A client that has gone fails its read.
	go func() {
		defer close(gone)
		takeKeys(socket, view, typing, a.grant)
	}()
	go func() {
		defer close(closed)
		output := make([]byte, 32<<10)
		for {
			n, err := view.Read(output)
			if n > 0 && write(websocket.BinaryMessage, output[:n]) != nil || err != nil {
				return
			}
			select {
			case drawn <- struct{}{}:
			default:
			}
		}
	}()
	var sizeCheck <-chan time.Time
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for code == 0 {
		select {
		case <-heartbeat.C:
			_ = socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second)) // A client that has gone fails its read.
		case <-drawn: // A terminal that someone resizes is drawn again, so a still one needs no look.
			if !typing && sizeCheck == nil {
				sizeCheck = time.After(sizeCheckPause)
			}
		case <-sizeCheck:
			sizeCheck = nil
			if now, err := r.sizeOf(a.session.Pane); err == nil && now != size {
				size = now
				_, _ = tell(size), view.Resize(size) // Either fault ends a goroutine above.
			}
		case <-a.grant.Revoked:
			code, reason = websocket.ClosePolicyViolation, access.Ended
		case <-r.closing:
			code, reason = websocket.CloseGoingAway, "deckd is stopping"
		case <-gone:
			code = websocket.CloseNormalClosure
		case <-closed:
			code, reason = websocket.CloseNormalClosure, "the terminal has closed"
		}
	}
	// The socket's wrapper is pooled, so both goroutines must end before this function does.
	sayGoodbye(socket, code, reason)
	_, _ = a.conn.Close(), view.Close()
	<-gone
	<-closed
	return 0, ""
}

func (r *run) sizeOf(pane deck.Pane) (deck.TerminalSize, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	screen, err := r.Panes.Look(ctx, pane, 0)
	return deck.TerminalSize{Columns: screen.Columns, Rows: screen.Rows}, err
}

func takeKeys(socket *websocket.Conn, view terminal.View, typing bool, grant access.Grant) {
	socket.SetReadLimit(maxKeysBytes)
	for {
		kind, message, err := socket.ReadMessage()
		var size deck.TerminalSize
		switch {
		case err != nil || !typing || grant.Err() != nil:
		case kind == websocket.BinaryMessage:
			_, err = view.Write(message)
		case json.Unmarshal(message, &size) == nil:
			err = view.Resize(size)
		}
		if err != nil {
			return
		}
	}
}
