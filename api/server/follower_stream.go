package server

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"

	client "github.com/fasthttp/websocket"
	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// streamAsFollower sends this replica's own patches. The client's stream to the leader, which then has none,
// does the rest: it checks the credential, hears of the person, and brings alerts and its own end.
func (r *run) streamAsFollower(c *fiber.Ctx) error {
	sub := subscription{conn: connOf(c)}
	if !websocket.IsWebSocketUpgrade(c) {
		return deck.Errorf(deck.Invalid, "the stream is a WebSocket")
	}
	if err := bind(c, ops.Stream.Spec, &sub.StreamOptions); err != nil {
		return err
	}
	leader, err := r.openLeadersStream(c)
	if err != nil {
		return err
	}
	if sub.conn.tls != nil {
		sub.conn.tls.Vouch()
	}
	err = websocket.New(func(socket *websocket.Conn) { r.followBoth(socket, leader, sub) })(c)
	if err != nil {
		_ = leader.Close()
	}
	return err
}

func (r *run) openLeadersStream(c *fiber.Ctx) (*client.Conn, error) {
	dialer := client.Dialer{HandshakeTimeout: commandTimeout, NetDial: func(_, _ string) (net.Conn, error) { return r.dialLeader(c) }}
	leader, response, err := dialer.Dial("ws://leader"+ops.Stream.Path+"?"+string(c.Request().URI().QueryString()), http.Header{fiber.HeaderAuthorization: {c.Get(fiber.HeaderAuthorization)}})
	if response != nil {
		defer response.Body.Close()
	}
	refusal := &deck.Error{Code: deck.Unavailable, Message: "the replica that leads has not answered; try again"}
	if err == nil {
		return leader, nil
	} else if response != nil {
		body, _ := io.ReadAll(response.Body)
		_ = json.Unmarshal(body, refusal) // Otherwise it stays as it is.
	}
	return nil, refusal
}

func (r *run) followBoth(socket *websocket.Conn, leader *client.Conn, sub subscription) {
	follower := r.Board.Follow(sub.Since)
	defer follower.Close()
	gone, revoked, alerts, deposed := make(chan struct{}), make(chan struct{}), make(chan deck.Alert, 8), make(chan struct{})
	go func() {
		defer close(gone)
		socket.SetReadLimit(maxClientBytes)
		for presence := (deck.Presence{}); socket.ReadJSON(&presence) == nil; presence = (deck.Presence{}) {
			if leader.WriteJSON(presence) != nil {
				return
			}
		}
	}()
	go func() {
		for {
			var message deck.AlertMessage
			err := leader.ReadJSON(&message)
			if closed, ok := errors.AsType[*client.CloseError](err); ok && closed.Code == client.ClosePolicyViolation {
				close(revoked)
				return
			} else if err != nil {
				close(deposed)
				return
			}
			if message.Type == deck.AlertPatch && len(alerts) < cap(alerts) {
				alerts <- message.Alert
			}
		}
	}()
	sub.revoked, sub.deposed = revoked, deposed
	if code, reason := r.push(socket, sub, follower, alerts, gone); code != 0 {
		sayGoodbye(socket, code, reason)
	}
	_, _ = leader.Close(), sub.conn.Close()
	<-gone
}
