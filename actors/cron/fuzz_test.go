package cron_test

import (
	"testing"
	"time"

	"deckd/actors/cron"
	"deckd/actors/deck"
)

func FuzzAScheduleIsAlwaysDueLater(f *testing.F) {
	for _, seed := range []string{"30 2 * * 1-5", "*/7 * 29 feb sun", "0 0 * * 5-7", "@daily", "@every 90m", ", * * * *", "0 0 31 2 *", "TZ="} {
		f.Add(seed, uint32(1_774_746_000)) // Berlin's clocks change then.
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		schedule, err := cron.Parse(text, "Europe/Berlin")
		if err != nil {
			if deck.CodeOf(err) != deck.Invalid {
				t.Fatalf("the refusal is %v", err)
			}
			return
		}
		now := time.Unix(int64(seconds), 0)
		due := schedule.Next(now, now)
		if !due.After(now) || !schedule.Next(now, due.Add(-time.Second)).Equal(due) {
			t.Errorf("after %v it is due at %v, but a second before that at %v", now, due, schedule.Next(now, due.Add(-time.Second)))
		}
	})
}
