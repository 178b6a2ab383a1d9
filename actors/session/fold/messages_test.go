package fold

import (
	"fmt"
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestASenderLearnsWhatBecameOfEachMessage(t *testing.T) {
	state, now := New("s", "claude"), time.Unix(1e9, 0)
	apply := func(kind deck.Kind, message *deck.Message) {
		now = now.Add(time.Second)
		state, _ = Apply(state, deck.Event{Kind: kind, Message: message, Source: deck.FromDeckd, At: now, Driving: &deck.Driving{Running: true}})
	}
	queue := func(prefix string, count int) {
		for i := range count {
			apply(deck.KindMessage, &deck.Message{ID: fmt.Sprint(prefix, i), Text: "Go on.", Status: deck.MessageQueued, At: now})
		}
	}
	deliver := func(id string) { apply(deck.KindMessage, &deck.Message{ID: id, Status: deck.MessageDelivered}) }
	want := func(id string, status deck.MessageStatus) {
		t.Helper()
		if message, _ := state.Message(id); message.Status != status {
			t.Fatalf("%s is %q, want %q", id, message.Status, status)
		}
	}
	apply(deck.KindChat, nil)
	queue("early", keptSettled+2)
	for i := range keptSettled {
		deliver(fmt.Sprint("early", i))
	}
	urgent := fmt.Sprint("early", keptSettled+1)
	apply(deck.KindSendNow, &deck.Message{ID: urgent})
	deliver(urgent)
	want(urgent, deck.MessageDelivered)

	for _, round := range []string{"a", "b", "c"} {
		queue(round, deck.MaxQueuedMessages-1)
		apply(deck.KindStop, nil)
		want(round+"0", deck.MessageCancelled)
	}
	if want(urgent, ""); len(state.Outbox) > keptSettled+deck.MaxQueuedMessages {
		t.Errorf("it keeps %d messages", len(state.Outbox))
	}
}

func TestASteerThatAStopOvertakesIsNotSentAfterIt(t *testing.T) {
	state := New("s", "claude")
	for i, event := range []deck.Event{
		{Kind: deck.KindPrompt, Source: deck.FromHook},
		{Kind: deck.KindMessage, Message: &deck.Message{ID: "m", Text: "Left!", Steer: true, Status: deck.MessageQueued}},
		{Kind: deck.KindMessage, Message: &deck.Message{ID: "m", Status: deck.MessageSending}},
		{Kind: deck.KindStop},
		{Kind: deck.KindMessage, Message: &deck.Message{ID: "m", Status: deck.MessageQueued}},
	} {
		event.At = time.Unix(int64(1e9+i), 0)
		state, _ = Apply(state, event)
	}
	if message, _ := state.Message("m"); message.Status != deck.MessageCancelled || message.Reason != deck.TurnStopped {
		t.Errorf("it is %+v", message)
	}
}
