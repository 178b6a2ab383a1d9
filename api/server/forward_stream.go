package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	peer "github.com/fasthttp/websocket"
	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/files"
	"deckd/actors/hub"
	"deckd/api/ops"
)

// mediaType leaves out every type that a browser would run, and any XML.
var mediaType = regexp.MustCompile(`^(image|video|audio)/[a-z0-9]+$`)

// passDownload streams a worker's file. The hub chooses the headers.
func passDownload(c *fiber.Ctx, op *ops.Spec, grant access.Grant, reply *http.Response, line net.Conn) error {
	kind := reply.Header.Get(fiber.HeaderContentType)
	switch {
	case op == ops.ExportMarkdown.Spec:
		kind = "text/markdown; charset=utf-8"
		c.Set(fiber.HeaderContentDisposition, `attachment; filename="conversation.md"`)
	case kind == files.SVG:
		c.Set(fiber.HeaderContentDisposition, `attachment; filename="drawing.svg"`)
	case reply.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		kind = fiber.MIMEApplicationJSON
	case !mediaType.MatchString(kind):
		kind = fiber.MIMEOctetStream
		c.Set(fiber.HeaderContentDisposition, "attachment")
	}
	if part := reply.Header.Get(fiber.HeaderContentRange); part != "" {
		c.Set(fiber.HeaderContentRange, part)
	}
	if op == ops.GetMedia.Spec {
		c.Set(fiber.HeaderAcceptRanges, "bytes")
	}
	if c.Query("ticket") != "" {
		c.Set(fiber.HeaderCacheControl, "private, max-age=600")
	}
	c.Set(fiber.HeaderContentType, kind)
	c.Set(fiber.HeaderContentSecurityPolicy, mediaPolicy)
	return c.Status(reply.StatusCode).SendStream(whileGranted{flowing{reply.Body, line}, grant}, int(reply.ContentLength))
}

// flowing is a body that ends when its worker stops sending it.
type flowing struct {
	body io.Reader
	line net.Conn
}

func (f flowing) Read(into []byte) (int, error) {
	_ = f.line.SetReadDeadline(time.Now().Add(readTimeout)) // On a dead line the read fails too.
	return f.body.Read(into)
}

func (f flowing) Close() error { return f.line.Close() }

// passSocket opens a worker's WebSocket first, so that its refusal is the caller's. It closes the line.
func (r *run) passSocket(c *fiber.Ctx, op *ops.Spec, grant access.Grant, to *destination, line hub.Line) error {
	hangUp := func() { _, _ = line.SetDeadline(time.Now()), line.Close() }
	unused := time.AfterFunc(freshFor+commandTimeout, hangUp)
	if r.insideAgent(connOf(c)) { // An agent may look, but neither type nor hold yolo.
		grant.Scope = deck.ScopeView
	}
	header := http.Header{}
	request := relayedCall(c, op, grant, to, line.Clock)
	for _, name := range relayHeaders {
		header.Set(name, string(request.Header.Peek(name)))
	}
	dialer := peer.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return line, nil }}
	worker, reply, err := dialer.Dial("ws://worker"+string(request.Header.RequestURI()), header)
	if reply != nil {
		defer reply.Body.Close()
	}
	if err != nil {
		if unused.Reset(0); reply == nil {
			return silent(to)
		}
		body, _ := io.ReadAll(reply.Body) // What is cut short cannot be read below.
		return r.refusalOf(body, to)
	}
	client := connOf(c)
	return websocket.New(func(socket *websocket.Conn) { // guardBrowser has checked the origin.
		unused.Stop()
		var parts sync.WaitGroup
		ended := make(chan error, 2)
		socket.SetReadLimit(maxKeysBytes)
		worker.SetReadLimit(maxReplyBytes)
		parts.Go(func() {
			_ = carry(worker, socket.Conn, func(message []byte) ([]byte, error) { return message, grant.Err() })
			ended <- &peer.CloseError{Code: websocket.CloseNormalClosure}
		})
		parts.Go(func() {
			ended <- carry(socket.Conn, worker, func(message []byte) ([]byte, error) { return r.dressUpdate(op, to, message) })
		})
		code, reason := r.awaitEnd(socket, grant, to, ended)
		sayGoodbye(socket, code, reason)
		// The socket's wrapper is pooled, so both goroutines must end before this function does.
		_, _ = client.SetDeadline(time.Now()), client.Close()
		hangUp()
		parts.Wait()
	})(c)
}

func carry(to, from *peer.Conn, change func([]byte) ([]byte, error)) error {
	for {
		kind, message, err := from.ReadMessage()
		if err == nil {
			message, err = change(message)
		}
		if err == nil {
			err = cmp.Or(to.SetWriteDeadline(time.Now().Add(streamWriteTimeout)), to.WriteMessage(kind, message))
		}
		if err != nil {
			return err
		}
	}
}

func (r *run) dressUpdate(op *ops.Spec, to *destination, message []byte) ([]byte, error) {
	var update deck.ChatUpdate
	if op != ops.FollowChat.Spec {
		return message, nil
	}
	if err := json.Unmarshal(message, &update); err != nil || update.Chat == nil {
		return message, err
	}
	r.dress(to, update.Chat)
	return json.Marshal(update)
}

// awaitEnd returns what to tell the client of a passed WebSocket.
func (r *run) awaitEnd(socket *websocket.Conn, grant access.Grant, to *destination, ended <-chan error) (code int, reason string) {
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for {
		select {
		case <-heartbeat.C:
			_ = socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second)) // A client that has gone fails its read.
		case <-grant.Revoked:
			return websocket.ClosePolicyViolation, access.Ended
		case <-r.closing:
			return websocket.CloseGoingAway, "deckd is stopping"
		case err := <-ended:
			// The worker's ClosePolicyViolation would tell the caller that its own access has ended.
			if peer.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseInternalServerErr, websocket.CloseTryAgainLater) {
				said, _ := errors.AsType[*peer.CloseError](err)
				return said.Code, said.Text
			}
			return websocket.CloseGoingAway, "the machine " + to.machine.Name + " is out of reach"
		}
	}
}
