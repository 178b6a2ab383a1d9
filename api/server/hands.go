package server

import (
	"context"
	"errors"
	"net"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/api/client"
	"deckd/api/ops"
)

// Hands lets a driven device call the API from inside deckd, so that its press takes the way of any other command.
type Hands chan *conn

// Of acts with a device's grant.
func (h Hands) Of(grant access.Grant) device.Hands { return hand{h, grant} }

type hand struct {
	calls Hands
	grant access.Grant
}

func (h hand) dial(ctx context.Context) (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case h.calls <- &conn{Conn: theirs, device: &h.grant}:
		return ours, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (h hand) call(ctx context.Context, op *ops.Spec, in any) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	caller := client.Over(h.dial)
	defer caller.Close()
	err := caller.Perform(ctx, op, in, &struct{}{})
	if _, refused := errors.AsType[*deck.Error](err); err != nil && !refused {
		return deck.Errorf(deck.Unavailable, "deckd did not answer: %v", err)
	}
	return err
}

func (h hand) Answer(ctx context.Context, request string, answer deck.Answer) error {
	return h.call(ctx, ops.AnswerRequest.Spec, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request}, Answer: answer})
}

func (h hand) Stop(ctx context.Context, session string) error {
	return h.call(ctx, ops.StopSession.Spec, ops.SessionRef{ID: session})
}

func (h hand) Focus(ctx context.Context, session string) error {
	return h.call(ctx, ops.FocusSession.Spec, ops.SessionRef{ID: session})
}

func (h hand) MarkSeen(ctx context.Context, session string) error {
	return h.call(ctx, ops.MarkSeen.Spec, ops.Seen{SessionRef: ops.SessionRef{ID: session}})
}

func (h hand) Send(ctx context.Context, session, text string) error {
	return h.call(ctx, ops.SendMessage.Spec, ops.NewMessage{SessionRef: ops.SessionRef{ID: session}, Text: text})
}
