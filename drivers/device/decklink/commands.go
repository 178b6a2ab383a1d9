package decklink

import (
	"context"
	"net/http"
	"slices"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/scene"
	"deckd/drivers/device/decklink/wire"
)

// command carries out a frame that may take a while. entries are what the board had been sent when it came.
func (t *Talk) command(ctx context.Context, frame *wire.Frame, entries []*entry) {
	code, err := uint32(http.StatusNoContent), error(nil)
	switch extension := t.port.Extension; {
	case frame.Answer != nil:
		err = t.port.Link.Press(ctx, t.pressOf(frame.Answer, entries))
	case frame.Focus != nil:
		err = t.do(frame.Focus.AgentID, func(hands device.Hands, s *scene.Tile) error { return hands.Focus(ctx, s.ID) })
	case frame.Interrupt != nil:
		err = t.do(frame.Interrupt.AgentID, func(hands device.Hands, s *scene.Tile) error { return hands.Stop(ctx, s.ID) })
	case frame.SendPrompt != nil:
		err = t.do(frame.SendPrompt.AgentID, func(hands device.Hands, s *scene.Tile) (err error) {
			code, err = t.send(ctx, hands, s, frame.SendPrompt)
			return err
		})
	case extension != nil && extension.Handle(ctx, t, frame):
		return
	case frame.Seq != 0 && frame.NetStatus == nil && frame.FirmwareStatus == nil:
		t.Reply(frame.Seq, http.StatusNotImplemented, "deckd does not have this command")
		return
	default:
		return
	}
	if err == nil {
		t.Reply(frame.Seq, code, "")
		return
	}
	if code < http.StatusBadRequest {
		code = codeOf(err)
	}
	t.Reply(frame.Seq, code, err.Error())
}

func codeOf(err error) uint32 {
	switch deck.CodeOf(err) {
	case deck.Invalid, deck.TooLarge:
		return http.StatusBadRequest
	case deck.Unauthorized, deck.Forbidden:
		return http.StatusForbidden
	case deck.NotFound:
		return http.StatusNotFound
	case deck.Conflict:
		return http.StatusConflict
	case deck.TooMany:
		return http.StatusTooManyRequests
	case deck.Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// pressOf names no request, and so is refused as stale, unless the board was sent that prompt and it still reads the same.
func (t *Talk) pressOf(answer *wire.Answer, entries []*entry) scene.Press {
	for _, e := range entries {
		if e.sent.ID != answer.AgentID || e.sent.Waiting == nil || e.sent.Waiting.ID != answer.PromptID {
			continue
		}
		if ask := t.port.Link.Scene().Ask(e.tile.Ask.ID); ask != nil && promptID(ask) == answer.PromptID {
			return ask.Press(answer.Key, e.whole)
		}
	}
	return scene.Press{}
}

func (t *Talk) do(agent string, act func(device.Hands, *scene.Tile) error) error {
	return t.port.Link.Do(func(hands device.Hands) error {
		tiles := t.port.Link.Scene().Tiles
		for i := range tiles {
			if agentID(tiles[i].ID) == agent {
				return act(hands, &tiles[i])
			}
		}
		return deck.Errorf(deck.NotFound, "no such agent")
	})
}

// send types nothing into a running turn: text for a busy agent waits in deckd's queue.
func (t *Talk) send(ctx context.Context, hands device.Hands, s *scene.Tile, text *wire.SendPrompt) (code uint32, err error) {
	interrupt, working := text.Interrupt || text.Mode == wire.SendInterrupt, s.State == deck.Working
	free := s.State == deck.Idle || s.State == deck.Errored
	switch {
	case !t.port.Link.Device().Scope.Includes(deck.ScopeAct): // Before the stop, which needs less.
		return 0, deck.Errorf(deck.Forbidden, "sending text needs scope act")
	case text.Text == "" || text.Mode < wire.SendNow || text.Mode > wire.SendType:
		return 0, deck.Errorf(deck.Invalid, "a prompt needs text and a known mode")
	case !slices.Contains(s.Can, deck.CanSend):
		return http.StatusUnprocessableEntity, deck.Errorf(deck.Invalid, "deckd cannot type into this session")
	case text.Mode == wire.SendQueue && text.Front && s.Queued > 0:
		return http.StatusNotImplemented, deck.Errorf(deck.Invalid, "deckd queues only at the back")
	case text.Mode == wire.SendQueue && free && s.Queued == 0:
		return http.StatusOK, hands.Send(ctx, s.ID, text.Text)
	case text.Mode == wire.SendQueue:
		return http.StatusAccepted, hands.Send(ctx, s.ID, text.Text)
	case working && interrupt:
		if err := hands.Stop(ctx, s.ID); err != nil {
			return 0, err
		}
	case !free && (!working || text.Mode != wire.SendType):
		return 0, deck.Errorf(deck.Conflict, "the agent is %s", s.State)
	}
	return http.StatusNoContent, hands.Send(ctx, s.ID, text.Text)
}
