package fold

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

func TestAPinOutlastsAnEndForThirtyDays(t *testing.T) {
	for away, want := range map[time.Duration]int{deck.PinLifetime - time.Hour: 7, deck.PinLifetime + time.Hour: 0} {
		state, at := New("s", "claude"), time.Unix(1_800_000_000, 0)
		for _, event := range []deck.Event{
			{Kind: deck.KindStart, Source: deck.FromHook, At: at},
			{Kind: deck.KindPin, Source: deck.FromDeckd, At: at, Pin: 7},
			{Kind: deck.KindEnd, Source: deck.FromHook, At: at.Add(time.Second)},
			{Kind: deck.KindStart, Source: deck.FromHook, At: at.Add(away)},
		} {
			state, _ = Apply(state, event)
		}
		if view := state.View(""); view.State == deck.Ended || view.Pin != want {
			t.Errorf("after %s it is %s with pin %d", away, view.State, view.Pin)
		}
	}
}
