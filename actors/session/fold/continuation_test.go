package fold

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestAContinuationHoldsTheQueueUntilItGoesFirst(t *testing.T) {
	at := time.Unix(1_800_000_000, 0)
	after := func(state State, events ...deck.Event) State {
		for _, event := range events {
			at = at.Add(time.Second)
			if event.At = at; event.Message != nil {
				event.Message.At = at
			}
			state, _ = Apply(state, event)
		}
		return state
	}
	message := func(m deck.Message) deck.Event {
		return deck.Event{Kind: deck.KindMessage, Source: deck.FromDeckd, Message: &m}
	}
	failed := after(New("s", "claude"), deck.Event{Kind: deck.KindPrompt, Source: deck.FromHook},
		message(deck.Message{ID: "early", Text: "Next.", Status: deck.MessageQueued}), deck.Event{Kind: deck.KindError, Source: deck.FromHook})
	planned := after(failed, message(deck.Message{ID: "auto", Text: "Go on.", Status: deck.MessageQueued, Reason: "later", SendAt: at.Add(time.Hour)}))
	if !failed.Abandoned() {
		t.Error("the failure does not count")
	}
	for name, c := range map[string]struct {
		event   deck.Event
		due     string
		planned bool
	}{
		"seen":      {deck.Event{Kind: deck.KindSeen, Source: deck.FromDeckd}, "", true},
		"let go":    {message(deck.Message{ID: "auto", Status: deck.MessageQueued}), "auto", true},
		"cancelled": {message(deck.Message{ID: "auto", Status: deck.MessageCancelled}), "", false},
		"a message": {message(deck.Message{ID: "late", Text: "No.", Status: deck.MessageQueued}), "early", false},
		"a prompt":  {deck.Event{Kind: deck.KindPrompt, Source: deck.FromHook}, "", false},
		"Esc":       {deck.Event{Kind: deck.KindInterrupt, Source: deck.FromTranscript}, "", false},
		"the end":   {deck.Event{Kind: deck.KindEnd, Source: deck.FromHook}, "", false},
	} {
		state := after(planned, c.event)
		if due, _ := state.Due(); due.ID != c.due || state.View("").ContinuesAt.IsZero() == c.planned || state.Abandoned() {
			t.Errorf("after %s: %q is due, with %+v", name, due.ID, state.Outbox)
		}
	}
}
