package cli

import (
	"context"
	"errors"
	"time"

	"github.com/coder/websocket"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
)

// ChatAgents are those that can chat, in the order in which one is chosen at first.
func ChatAgents() []string { return []string{"claude", "codex", "opencode"} }

// ChatFollower reads a conversation's stream across lost connections and restarts of deckd.
type ChatFollower struct {
	Env          *Env
	Subscription ops.ChatSubscription
	// GiveUp is how long deckd may stay away; 0 is for ever.
	GiveUp time.Duration
	// Away is told when deckd goes and returns.
	Away func(away bool)

	// Stream holds the conversation as it stands. Each connection has its own.
	Stream *client.ChatStream
}

// Next waits for an update. Only the first call fails at once when deckd is missing.
func (f *ChatFollower) Next(ctx context.Context) (update deck.ChatUpdate, err error) {
	if f.Stream == nil {
		if err := f.dial(ctx); err != nil {
			return update, explain(err)
		}
	}
	for {
		reading, cancel := context.WithTimeout(ctx, silence)
		update, err = f.Stream.Next(reading)
		cancel()
		if closed, said := errors.AsType[websocket.CloseError](err); said && closed.Code == websocket.StatusInternalError {
			return update, errors.New("cannot follow the conversation: " + closed.Reason)
		}
		if err == nil {
			return update, nil
		}
		if err := redial(ctx, f.GiveUp, f.dial, f.Away); err != nil {
			return update, err
		}
	}
}

func (f *ChatFollower) dial(ctx context.Context) error {
	deckd, err := f.Env.Client()
	if err != nil {
		return err
	}
	f.Close()
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	stream, err := deckd.SubscribeChat(ctx, f.Subscription)
	if err == nil {
		f.Stream = stream
	}
	return err
}

// Close ends the connection.
func (f *ChatFollower) Close() {
	if f.Stream != nil {
		f.Stream.Close()
	}
}
