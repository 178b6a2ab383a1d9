package store_test

import (
	"slices"
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestLimitReadingsAreReplacedWhole(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		reading := deck.LimitReading{Agent: "codex", Pool: "数据", Minutes: 300, UsedPercent: 12.5, ReadAt: time.Unix(1e9, 0).UTC()}
		for _, want := range [][]deck.LimitReading{nil, {reading, reading}, {reading}} {
			if err := s.SetLimitReadings(t.Context(), want); err != nil {
				t.Fatal(err)
			}
			if got := must(s.LimitReadings(t.Context())); !slices.Equal(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	})
}
