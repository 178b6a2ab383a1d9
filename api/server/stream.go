package server

import (
	"time"

	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/api/ops"
)

const (
	heartbeatEvery = 25 * time.Second
	// A client that takes nothing for this long is dropped.
	streamWriteTimeout = 10 * time.Second
	// streamPause lets patches gather into one write while they come thick and fast.
	streamPause     = 5 * time.Millisecond
	maxClientBytes  = 1 << 10
	subscriptionKey = "subscription"
)

type subscription struct {
	ops.StreamOptions
	conn      *conn
	revoked   <-chan struct{}
	deposed   <-chan struct{} // closes when a follower loses its leader
	device    string
	canAnswer bool
	local     bool
}

func (r *run) stream() func(*fiber.Ctx, access.Grant) error {
	upgrade := websocket.New(r.follow) // guardBrowser has checked the origin.
	return func(c *fiber.Ctx, grant access.Grant) error {
		if !websocket.IsWebSocketUpgrade(c) {
			return deck.Errorf(deck.Invalid, "the stream is a WebSocket")
		}
		sub := subscription{conn: connOf(c), revoked: grant.Revoked, device: grant.Device, local: !callerOf(c).remote}
		if err := bind(c, ops.Stream.Spec, &sub.StreamOptions); err != nil {
			return err
		}
		sub.canAnswer = grant.Scope.Includes(deck.ScopeAnswer) && !r.insideAgent(sub.conn)
		c.Locals(subscriptionKey, sub)
		return upgrade(c)
	}
}

func (r *run) follow(socket *websocket.Conn) {
	sub := socket.Locals(subscriptionKey).(subscription)
	follower := r.Board.Follow(sub.Since)
	defer follower.Close()
	defer r.Gate.Connect(sub.device)()
	follower.SetWatching(sub.canAnswer && !sub.Passive)
	listener := r.Alerts.Listen(sub.device, sub.local, sub.Alerts)
	defer listener.Close()

	gone := make(chan struct{})
	go func() {
		defer close(gone)
		socket.SetReadLimit(maxClientBytes)
		for presence := (deck.Presence{}); socket.ReadJSON(&presence) == nil; presence = (deck.Presence{}) {
			presence.Watching = presence.Watching && sub.canAnswer
			follower.SetWatching(presence.Watching)
			listener.Report(presence)
		}
	}()
	if code, reason := r.push(socket, sub, follower, listener.Heard(), gone); code != 0 {
		sayGoodbye(socket, code, reason)
	}
	// The socket's wrapper is pooled, so the reader must end before this function does.
	_ = sub.conn.Close()
	<-gone
}

// push writes until the stream ends, and returns what to tell the client about that.
func (r *run) push(socket *websocket.Conn, sub subscription, follower *board.Follower, alerts <-chan deck.Alert, gone <-chan struct{}) (code int, reason string) {
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	var messages [][]byte
	var lastWrite time.Time
	patches := follower.Wake()
	if sub.conn.follower != nil { // That replica has its own.
		patches = nil
	} else {
		r.traffic.streams.Add(1)
		defer r.traffic.streams.Add(-1)
	}
	for {
		select {
		case <-sub.deposed:
			return websocket.CloseServiceRestart, "another replica takes the lead"
		case <-patches:
			messages = follower.Take(messages[:0])
		case alert := <-alerts:
			if messages = messages[:0]; patches != nil {
				messages = follower.Take(messages) // What it tells of comes first.
			}
			messages = append(messages, follower.Alert(alert))
		case <-heartbeat.C:
			messages = append(messages[:0], follower.Heartbeat())
		case <-sub.revoked:
			return websocket.ClosePolicyViolation, access.Ended
		case <-r.closing:
			if r.Workspace.Restarting() {
				return websocket.CloseServiceRestart, "deckd is restarting"
			}
			return websocket.CloseGoingAway, "deckd is stopping"
		case <-gone:
			return 0, ""
		}
		if len(messages) == 0 {
			continue
		}
		err := sub.conn.together(streamWriteTimeout, func() (err error) {
			for i := 0; err == nil && i < len(messages); i++ {
				err = socket.WriteMessage(websocket.TextMessage, messages[i])
			}
			return err
		})
		if err != nil {
			return 0, ""
		}
		// One change makes up to three patches; more than that, or writes back to back, mean a burst.
		burst := len(messages) > 3 || time.Since(lastWrite) < streamPause/10
		clear(messages)
		if burst {
			time.Sleep(streamPause)
		}
		lastWrite = time.Now()
	}
}
