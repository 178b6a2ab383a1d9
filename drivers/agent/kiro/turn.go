package kiro

import (
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// turn is what a transcript says of its last turn.
type turn struct {
	prompt, reply, failure string
	stopReason             string
	endedAt                time.Time
	// asks are the dialogs that are open, and askedAt is when one last opened or closed.
	asks    []ask
	askedAt time.Time
}

type ask struct{ call, what string }

// read takes the new lines, up to a time if there is one.
func (t *turn) read(tail *watch.Tail, until time.Time) {
	for more := true; more; {
		more, _ = tail.Read(func(line []byte) { // A file that is gone tells nothing, and the hooks go on.
			var r record
			if jsonl.Decode(line, &r) == nil && (until.IsZero() || !r.At.After(until)) {
				t.take(&r)
			}
		})
	}
}

func (t *turn) take(r *record) {
	switch p := &r.Payload; {
	case p.Type == "user":
		*t = turn{prompt: r.text()}
	case p.Type == "turn_start" && t.ended():
		*t = turn{}
	case r.says():
		t.reply, t.failure = r.text(), ""
	case p.Type == "session_metadata" && p.Key == "displayError":
		t.failure = field(p.Value, "message", "errorType")
	case p.Type == "pending_interaction":
		what := "a question in its terminal"
		if p.Interaction == "tool_approval" {
			what = deck.PermissionPrompt
		}
		t.asks, t.askedAt = append(t.asks, ask{p.Call, what}), r.At
	case p.Type == "interaction_resolved":
		t.asks, t.askedAt = slices.DeleteFunc(t.asks, func(a ask) bool { return a.call == p.Call }), r.At
	case p.Type == "turn_end":
		t.stopReason, t.endedAt, t.asks = p.StopReason, r.At, nil
	}
}

func (t *turn) ended() bool { return !t.endedAt.IsZero() }

// ending says how the turn has ended, or will.
func (t *turn) ending() deck.Event {
	switch {
	case t.stopReason == "cancelled":
		return deck.Event{Kind: deck.KindInterrupt}
	case t.stopReason == "error", t.failure != "" && !t.ended():
		return deck.Event{Kind: deck.KindError, Text: t.failure}
	}
	return deck.Event{Kind: deck.KindReply, Text: t.reply}
}

func (t *turn) status() deck.Event {
	if len(t.asks) > 0 {
		return deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: t.asks[0].what}
	}
	return deck.Event{Kind: deck.KindStatus, Status: deck.Working}
}
