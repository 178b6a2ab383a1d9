package codex

import (
	"context"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// SetMode implements deck.ModeSetter. The mode holds from the next turn on.
func (c control) SetMode(ctx context.Context, session deck.SessionDetail, mode string) error {
	return c.onThread(ctx, session.ID, func(t *thread) error {
		// A mode carries a model and an effort, which are to stay as they are.
		var read struct{ Thread appserver.Thread }
		if err := t.call("thread/read", object{"threadId": t.id}, &read); err != nil {
			return err
		}
		way := collaboration(mode, read.Thread.Model, read.Thread.ReasoningEffort)
		if err := t.call("thread/settings/update", object{"threadId": t.id, "collaborationMode": way}, nil); err != nil {
			return err
		}
		t.tell("", deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Mode: mode}})
		t.commit()
		return nil
	})
}

func collaboration(mode, model, effort string) object {
	settings := object{"model": model}
	if effort != "" {
		settings["reasoning_effort"] = effort
	}
	return object{"mode": mode, "settings": settings}
}
