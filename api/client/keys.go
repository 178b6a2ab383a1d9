package client

import (
	"context"

	"github.com/coder/websocket/wsjson"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// Keys is a plugin's link. The end of any call's ctx closes it.
type Keys struct{ stream *Stream }

// PlugKeys opens the link of a Stream Deck or an Ulanzi.
func (c *Client) PlugKeys(ctx context.Context, plugin ops.KeyPlugin) (*Keys, error) {
	stream, err := c.dial(ctx, ops.PlugKeys.Spec, plugin)
	return &Keys{stream}, err
}

// Next waits for what the keys show next.
func (k *Keys) Next(ctx context.Context) (frame deck.KeyFrame, err error) {
	err = wsjson.Read(ctx, k.stream.conn, &frame)
	return frame, err
}

// Tell may be called while Next waits.
func (k *Keys) Tell(ctx context.Context, event deck.KeyEvent) error {
	return wsjson.Write(ctx, k.stream.conn, event)
}

// Close ends the connection.
func (k *Keys) Close() { k.stream.Close() }
