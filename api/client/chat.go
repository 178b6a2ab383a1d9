package client

import (
	"context"
	"slices"

	"github.com/coder/websocket/wsjson"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// ChatStream follows one conversation, and keeps a copy of it.
type ChatStream struct {
	stream *Stream
	Chat   deck.Chat
	Thread deck.Thread
}

// FollowChat opens a conversation's stream.
func (c *Client) FollowChat(ctx context.Context, session string) (*ChatStream, error) {
	return c.SubscribeChat(ctx, ops.ChatSubscription{SessionRef: ops.SessionRef{ID: session}})
}

// SubscribeChat is FollowChat with options.
func (c *Client) SubscribeChat(ctx context.Context, subscription ops.ChatSubscription) (*ChatStream, error) {
	stream, err := c.dial(ctx, ops.FollowChat.Spec, subscription)
	return &ChatStream{stream: stream}, err
}

// Next waits for an update and applies it. The end of ctx closes the stream.
func (s *ChatStream) Next(ctx context.Context) (update deck.ChatUpdate, err error) {
	if err := wsjson.Read(ctx, s.stream.conn, &update); err != nil {
		return update, err
	}
	switch update.Type {
	case deck.StateUpdate:
		s.Chat = *update.Chat
	case deck.ThreadUpdate:
		s.Thread = deck.Thread{Blocks: slices.Clone(update.Thread.Blocks), Before: update.Thread.Before}
	case deck.BlockUpdate:
		*s.block(update.Block.ID) = *update.Block
	case deck.TextUpdate:
		s.block(update.ID).Text += update.Text
	case deck.HeartbeatUpdate:
	}
	return update, nil
}

func (s *ChatStream) block(id string) *deck.Block {
	for i := len(s.Thread.Blocks) - 1; i >= 0; i-- {
		if s.Thread.Blocks[i].ID == id {
			return &s.Thread.Blocks[i]
		}
	}
	s.Thread.Blocks = append(s.Thread.Blocks, deck.Block{ID: id})
	return &s.Thread.Blocks[len(s.Thread.Blocks)-1]
}

// Close ends the stream.
func (s *ChatStream) Close() { s.stream.Close() }
