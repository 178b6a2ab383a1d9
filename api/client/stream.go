package client

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coder/websocket"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// Message is one message of the stream.
type Message struct {
	deck.Patch
	Raw json.RawMessage
}

// Stream follows the board over one connection. To resume, open another with the last Seq.
type Stream struct{ conn *websocket.Conn }

// Stream opens the stream.
func (c *Client) Stream(ctx context.Context, options ops.StreamOptions) (*Stream, error) {
	return c.dial(ctx, ops.Stream.Spec, options)
}

func (c *Client) dial(ctx context.Context, op *ops.Spec, in any) (*Stream, error) {
	target, _, err := encode(op, in)
	if err != nil {
		return nil, err
	}
	//nolint:bodyclose // The library owns the body.
	conn, response, err := websocket.Dial(ctx, c.base+target, &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: c.header()})
	if err != nil && response != nil {
		return nil, refusal(response)
	}
	if err != nil {
		return nil, withoutURL(err)
	}
	conn.SetReadLimit(-1) // A snapshot grows with the fleet.
	return &Stream{conn}, nil
}

// Next waits for a message. The end of ctx closes the stream.
func (s *Stream) Next(ctx context.Context) (Message, error) {
	_, raw, err := s.conn.Read(ctx)
	if err != nil {
		return Message{}, fmt.Errorf("read stream: %w", err)
	}
	message := Message{Raw: raw}
	return message, json.Unmarshal(raw, &message.Patch)
}

// Tell says whether a person is there. It may be called while Next waits.
func (s *Stream) Tell(ctx context.Context, presence deck.Presence) error {
	message, err := json.Marshal(presence)
	if err != nil {
		return err
	}
	return s.conn.Write(ctx, websocket.MessageText, message)
}

// Close ends the stream.
func (s *Stream) Close() { _ = s.conn.CloseNow() }

// Board is a client's copy of the live board. The zero value is ready for a snapshot.
type Board struct {
	Seq      int64
	Sessions map[string]deck.Session
	Requests map[string]deck.Request
}

// Apply brings the board up to a message.
func (b *Board) Apply(message Message) error {
	b.Seq = message.Seq
	switch message.Type {
	case deck.SnapshotPatch:
		var snapshot deck.Snapshot
		err := json.Unmarshal(message.Raw, &snapshot)
		b.Sessions, b.Requests = map[string]deck.Session{}, map[string]deck.Request{}
		for _, session := range snapshot.Sessions {
			b.Sessions[session.ID] = session
		}
		for _, request := range snapshot.Requests {
			b.Requests[request.ID] = request
		}
		return err
	case deck.SessionPatch:
		session, err := message.Patched(b.Sessions[message.ID])
		b.Sessions[message.ID] = session
		if session.State == deck.Ended {
			delete(b.Sessions, message.ID)
		}
		return err
	case deck.RequestPatch:
		var request deck.Request
		err := json.Unmarshal(message.Raw, &request)
		b.Requests[message.ID] = request
		return err
	case deck.RequestClosedPatch:
		delete(b.Requests, message.ID)
	case deck.HeartbeatPatch, deck.AlertPatch, deck.ChangedPatch:
	}
	return nil
}

// Patched returns the session with a session patch's fields changed.
func (m Message) Patched(session deck.Session) (deck.Session, error) {
	// Decoding writes into the slices that it finds, which the caller's copy shares.
	session.Can = append([]deck.Ability{}, session.Can...)
	session.Subagents = append([]deck.Subagent(nil), session.Subagents...)
	err := json.Unmarshal(m.Raw, &session)
	if len(session.Subagents) == 0 {
		session.Subagents = nil
	}
	return session, err
}
