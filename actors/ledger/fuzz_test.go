package ledger

import (
	"testing"
	"time"
)

func FuzzAPeriodIsWholeDays(f *testing.F) {
	for _, seed := range [][2]string{{"7d", "today"}, {"2026-09-06", "20260906"}, {"65535d", "yesterday"}, {"today", "2d"}, {"0000-01-01", "9999-12-31"}} {
		f.Add(seed[0], seed[1])
	}
	now := time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, since, until string) {
		zone, days, err := period(Query{Since: since, Until: until, TZ: "America/Santiago"}, now) // It skips midnights.
		if err != nil || since == "" || until == "" {
			return
		}
		for _, edge := range []time.Time{days.From, days.To} {
			if edge.In(zone).Day() == edge.Add(-quarterHour).In(zone).Day() || !days.To.After(days.From) {
				t.Errorf("it lasts from %v to %v", days.From, days.To)
			}
		}
	})
}
