package server

import (
	"context"
	"time"

	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
)

type chatSubscription struct {
	session   string
	conn      *conn
	grant     access.Grant
	holdsYolo bool
}

func (r *run) followChat() func(*fiber.Ctx, access.Grant) error {
	upgrade := websocket.New(func(socket *websocket.Conn) { // guardBrowser has checked the origin.
		sub := socket.Locals(subscriptionKey).(chatSubscription)
		ctx, cancel := context.WithCancel(context.Background())
		go func() {
			defer cancel()
			socket.SetReadLimit(maxClientBytes)
			for err := error(nil); err == nil; {
				_, _, err = socket.ReadMessage()
			}
		}()
		if code, reason := r.pushChat(ctx, socket, sub); code != 0 {
			sayGoodbye(socket, code, reason)
		}
		// The socket's wrapper is pooled, so the reader must end before this function does.
		_ = sub.conn.Close()
		<-ctx.Done()
	})
	return func(c *fiber.Ctx, grant access.Grant) error {
		if !websocket.IsWebSocketUpgrade(c) {
			return deck.Errorf(deck.Invalid, "a chat's stream is a WebSocket")
		}
		var in ops.ChatSubscription
		if err := bind(c, ops.FollowChat.Spec, &in); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
		defer cancel()
		record, err := r.Chats.Record(ctx, in.ID)
		if err != nil {
			return err
		}
		c.Locals(subscriptionKey, chatSubscription{record.Session, connOf(c), grant, in.HoldsYolo && grant.Scope.Includes(deck.ScopeAct)})
		return upgrade(c)
	}
}

// pushChat writes until the stream ends, and returns what to tell the client about that.
func (r *run) pushChat(ctx context.Context, socket *websocket.Conn, sub chatSubscription) (code int, reason string) {
	follower, err := r.Chats.Follow(ctx, sub.session)
	if err != nil {
		return websocket.CloseInternalServerErr, err.Error()
	}
	defer follower.Close()
	if sub.holdsYolo {
		release := follower.HoldYolo()
		defer release()
	}
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for {
		updates := []deck.ChatUpdate{{Type: deck.HeartbeatUpdate}}
		select {
		case <-follower.Wake():
			if updates, err = follower.Take(ctx); err != nil {
				return websocket.CloseInternalServerErr, err.Error()
			}
		case <-heartbeat.C:
		case <-sub.grant.Revoked:
			return websocket.ClosePolicyViolation, access.Ended
		case <-r.closing:
			return websocket.CloseGoingAway, "deckd is stopping"
		case <-ctx.Done():
			return 0, ""
		}
		if len(updates) > 0 && sub.conn.together(streamWriteTimeout, func() (err error) {
			for i := 0; err == nil && i < len(updates); i++ {
				update := updates[i]
				sub.conn.withhold(&update)
				err = socket.WriteJSON(update)
			}
			return err
		}) != nil {
			return 0, ""
		}
	}
}
