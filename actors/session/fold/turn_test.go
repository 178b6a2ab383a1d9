package fold

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

// A shell command that is typed with "!" makes a turn of which only the reply has a hook.
func TestAnEndingHasOnlyOneTwin(t *testing.T) {
	state, replies := New("s", "claude"), 0
	for i, event := range []deck.Event{
		{Kind: deck.KindPrompt, Source: deck.FromHook},
		{Kind: deck.KindReply, Source: deck.FromTranscript, Text: "Done."},
		{Kind: deck.KindReply, Source: deck.FromHook, Text: "Done."},
		{Kind: deck.KindReply, Source: deck.FromTranscript, Text: "Done."},
		{Kind: deck.KindReply, Source: deck.FromHook, Text: "Done."},
	} {
		var outcome Outcome
		event.At = time.Unix(int64(1e9+i), 0)
		if state, outcome = Apply(state, event); outcome.Effect == Logged && event.Kind == deck.KindReply {
			replies++
		}
	}
	if replies != 2 {
		t.Errorf("the timeline has %d replies, want 2", replies)
	}
}
