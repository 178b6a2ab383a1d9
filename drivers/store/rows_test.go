package store_test

import (
	"encoding/json"
	"testing"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/hub"
	"deckd/actors/relay/wire"
)

func TestBatchesInOneCommitComeToWhatTheyWouldInTurn(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, s := t.Context(), must(b.open())
		defer s.Close()
		must(s.SaveMachine(ctx, deck.Machine{ID: "m"}))
		view := func(id, title string) wire.View {
			return wire.View{Session: deck.Session{ID: id, Title: title, State: deck.Idle}}
		}
		event := wire.Event{Epoch: 1, N: 1, ID: "e1", Session: "kept", Data: json.RawMessage(`{"kind":"prompt"}`)}
		var deliveries []hub.Delivery
		for _, batch := range []wire.Batch{
			{Sessions: []wire.View{view("kept", "old"), view("over", ""), view("back", "new")}, Events: []wire.Event{event}, Through: wire.Cursor{N: 1, ID: "e1"}},
			{Live: &[]string{"kept"}},
			{Sessions: []wire.View{view("kept", "older"), view("kept", "new"), view("back", "new"), view("gone", "")}},
			{Sessions: []wire.View{{Session: deck.Session{ID: "gone"}, Gone: true}}, Events: []wire.Event{event}, Through: wire.Cursor{N: 2, ID: "e2"}},
		} {
			deliveries = append(deliveries, hub.Delivery{Machine: "m", Batch: batch})
		}
		if err := s.Deliver(ctx, deliveries); err != nil {
			t.Fatal(err)
		}
		if live := must(s.RelayedSessions(ctx)); len(live) != 2 || live[0].View.Title != "new" || live[1].View.Title != "new" {
			t.Errorf("live are %+v", live)
		}
		if ended := must(s.EndedRelayed(ctx, "", 9)); len(ended) != 1 || ended[0].View.ID != "over" {
			t.Errorf("ended are %+v", ended)
		}
		if events := must(s.RelayedEvents(ctx, board.Origin{Machine: "m", ID: "kept"}, 0, 0, 9)); len(events) != 1 {
			t.Errorf("the events are %+v", events)
		}
		if cursor := must(s.Machines(ctx))[0].Cursor; cursor != (wire.Cursor{N: 2, ID: "e2"}) {
			t.Errorf("the cursor is %+v", cursor)
		}
	})
}
