package fold

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestAChatKeepsItsQueueAcrossProcessesAndSendNow(t *testing.T) {
	state, now := New("s", "claude"), time.Unix(1e9, 0)
	apply := func(source deck.Source, event deck.Event) {
		now = now.Add(time.Second)
		event.Source, event.At = source, now
		state, _ = Apply(state, event)
	}
	want := func(shown deck.State, due string, queued int) {
		t.Helper()
		next, _ := state.Due()
		if view := state.View(""); view.State != shown || next.ID != due || view.Queued != queued || view.Origin != deck.InChat {
			t.Fatalf("%q is due in %+v", next.ID, view)
		}
	}
	running := deck.Event{Kind: deck.KindChat, Driving: &deck.Driving{Running: true}}
	apply(deck.FromDeckd, running)
	want(deck.Idle, "", 0)
	apply(deck.FromLink, deck.Event{Kind: deck.KindPrompt})
	for _, id := range []string{"one", "two"} {
		apply(deck.FromDeckd, deck.Event{Kind: deck.KindMessage, Message: &deck.Message{ID: id, Images: []string{"/a.png"}, Status: deck.MessageQueued, At: now}})
	}
	apply(deck.FromProcess, deck.Event{Kind: deck.KindEnd})
	apply(deck.FromDeckd, deck.ProcessGone("it crashed"))
	apply(deck.FromHook, deck.Event{Kind: deck.KindToolStart, Call: &deck.Call{ID: "late"}})
	want(deck.Errored, "", 2)
	apply(deck.FromDeckd, deck.Event{Kind: deck.KindSendNow, Message: &deck.Message{ID: "two"}})
	want(deck.Errored, "two", 2)

	apply(deck.FromDeckd, running)
	apply(deck.FromLink, deck.Event{Kind: deck.KindPrompt})
	apply(deck.FromDeckd, deck.Event{Kind: deck.KindStop, Message: &deck.Message{ID: "two"}})
	apply(deck.FromDeckd, deck.ProcessGone("it would not stop"))
	want(deck.Idle, "two", 2)
}
