package task

import (
	"testing"
	"time"
)

func FuzzHoursComeRoundEveryDay(f *testing.F) {
	for _, seed := range []string{"always", "22-6", "22:30 - 06:00", "0-24", "24-0", "9-9", "-"} {
		f.Add(seed)
	}
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		h, err := parseHours(text)
		if err == nil && (h.next(now).Sub(now) >= 24*time.Hour || !h.hold(now.Add(time.Duration(h.from-12*60)*time.Minute))) {
			t.Errorf("%+v next hold at %v", h, h.next(now))
		}
	})
}
