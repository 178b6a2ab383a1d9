package task

import (
	"strings"
	"time"

	"deckd/actors/deck"
)

const always = "always"

// hours are minutes of the day by the wall clock. Equal ones mean all day.
type hours struct{ from, to int }

func parseHours(text string) (h hours, err error) {
	if text == always {
		return h, nil
	}
	from, to, _ := strings.Cut(text, "-")
	var good [2]bool
	h.from, good[0] = parseMinute(from)
	h.to, good[1] = parseMinute(to)
	if !good[0] || !good[1] || h.from == h.to {
		err = deck.Errorf(deck.Invalid, "the hours are always, or two different times such as 22-6 or 22:30-06:00")
	}
	return h, err
}

func parseMinute(text string) (int, bool) {
	if text = strings.TrimSpace(text); !strings.Contains(text, ":") {
		text += ":00"
	}
	at, err := time.Parse("15:04", text)
	return at.Hour()*60 + at.Minute(), err == nil || text == "24:00"
}

func (h hours) hold(at time.Time) bool {
	const day = 24 * 60
	return h.from == h.to || (at.Hour()*60+at.Minute()-h.from+day)%day < (h.to-h.from+day)%day
}

// next is the first minute from now on that they hold. Counting minutes is right on the days when the clocks change.
func (h hours) next(now time.Time) time.Time {
	at := now.Truncate(time.Minute)
	for !h.hold(at) {
		at = at.Add(time.Minute)
	}
	return at
}

// day returns the start of now's day and of the next.
func day(now time.Time) (start, end time.Time) {
	year, month, date := now.Date()
	first := func(date int) time.Time {
		at := time.Date(year, month, date, 0, 0, 0, 0, now.Location())
		if at.Hour() > 12 { // The clocks skipped that midnight.
			at = at.Add(time.Duration(24-at.Hour()) * time.Hour)
		}
		return at
	}
	return first(date), first(date + 1)
}
