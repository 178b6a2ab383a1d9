package client

import (
	"context"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// Terminal is a session's live terminal. The end of any call's ctx closes it.
type Terminal struct{ stream *Stream }

// Attach opens a session's terminal.
func (c *Client) Attach(ctx context.Context, attachment ops.Attachment) (*Terminal, error) {
	stream, err := c.dial(ctx, ops.AttachSession.Spec, attachment)
	return &Terminal{stream}, err
}

// Output waits for what the terminal draws next.
func (t *Terminal) Output(ctx context.Context) ([]byte, error) {
	for {
		if kind, output, err := t.stream.conn.Read(ctx); err != nil || kind == websocket.MessageBinary {
			return output, err
		}
	}
}

// Type sends keys. Like Resize, it counts only if the attachment is for typing.
func (t *Terminal) Type(ctx context.Context, keys []byte) error {
	return t.stream.conn.Write(ctx, websocket.MessageBinary, keys)
}

// Resize gives the terminal this client's size.
func (t *Terminal) Resize(ctx context.Context, size deck.TerminalSize) error {
	return wsjson.Write(ctx, t.stream.conn, size)
}

// Close ends the connection.
func (t *Terminal) Close() { t.stream.Close() }
