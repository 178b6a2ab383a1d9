package refusal

import (
	"strings"
	"testing"
	"time"
)

func FuzzAResetWithoutADayIsWithinOne(f *testing.F) {
	for _, seed := range []string{"3pm (UTC)", "12:05 AM", "Jan 5th, 2027 2:17 PM", "Feb 30, 1am", "0pm (Nowhere)"} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, when string) {
		got, limited := Read("codex", "usage limit; resets "+when, now)
		if !limited {
			t.Fatal("it is no limit")
		}
		dayless := strings.IndexAny(when, "0123456789") == 0 && !strings.Contains(when, " at ") && !strings.Contains(strings.ToLower(when), "resets")
		if wait := got.Minute.Sub(now); dayless && !got.Minute.IsZero() && (wait < -10*time.Minute || wait > 25*time.Hour) {
			t.Errorf("it resets at %v", got.Minute)
		}
	})
}
