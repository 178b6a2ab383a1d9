package digest

import (
	"testing"
	"time"

	"deckd/actors/deck"
)

func FuzzSinceLiesInThePast(f *testing.F) {
	for _, seed := range []string{"", "90m", "3d", "2026-08-31", "2026-08-31T18:00:00+02:00", "9999-01-01"} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if since, err := ParseSince(text, now); err == nil && since.After(now) || err != nil && deck.CodeOf(err) != deck.Invalid {
			t.Errorf("got %v, %v", since, err)
		}
	})
}
