package watch_test

import (
	"testing"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

func TestAServiceThatTakesNothingKeepsOnlyLiveSessions(t *testing.T) {
	p := watch.NewPlacements()
	p.Observe(deck.Placement{Session: "live", Seat: deck.Seat{PID: 1}})
	p.Observe(deck.Placement{Session: "ended", Seat: deck.Seat{PID: 2}, Ended: true})
	p.DropEnded()
	if kept := p.Take(); len(kept) != 1 || kept["live"].Seat.PID != 1 {
		t.Errorf("it has kept %+v", kept)
	}
}
