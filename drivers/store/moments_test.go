package store_test

import (
	"slices"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/journal"
)

func TestMomentsComeBackOnceAndInOrder(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		since := time.Unix(1.8e9, 0).UTC()
		want := []deck.Moment{
			{Session: "b", Outcome: deck.OutcomeWaiting, At: since, Waited: 9 * time.Hour},
			{Session: "a", Outcome: deck.OutcomeFailed, At: since.Add(time.Microsecond)},
		}
		batch := &journal.Batch{Moments: []deck.Moment{want[1], want[0], {Session: "a", Outcome: deck.OutcomeFinished, At: since.Add(-time.Microsecond)}}}
		for range 2 {
			if err := s.Write(t.Context(), batch); err != nil {
				t.Fatal(err)
			}
		}
		var got []deck.Moment
		if err := s.Moments(t.Context(), since, func(m deck.Moment) { got = append(got, m) }); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
