package alert

import (
	"cmp"
	"time"

	"deckd/actors/deck"
)

const (
	clockLayout   = "15:04"
	longestSnooze = 7 * 24 * time.Hour
)

// quiet is QuietHours, checked. The zero value holds nothing back.
type quiet struct {
	from, to int // minutes after midnight
	zone     *time.Location
}

// parseQuiet also returns the hours as they are shown.
func parseQuiet(hours deck.QuietHours) (quiet, deck.QuietHours, error) {
	if hours.From == "" && hours.To == "" {
		return quiet{}, deck.QuietHours{}, nil
	}
	var minutes [2]int
	for i, text := range []*string{&hours.From, &hours.To} {
		clock, err := time.Parse(clockLayout, *text)
		if err != nil {
			return quiet{}, hours, deck.Errorf(deck.Invalid, "%q is no time of day; write one such as 22:00 or 07:30", deck.Line(*text, deck.NameLimit))
		}
		minutes[i], *text = minuteOf(clock), clock.Format(clockLayout)
	}
	if minutes[0] == minutes[1] {
		return quiet{}, hours, deck.Errorf(deck.Invalid, "quiet hours must end at another time than they begin")
	}
	zone, err := time.LoadLocation(cmp.Or(hours.Zone, "Local"))
	if err != nil {
		return quiet{}, hours, deck.Errorf(deck.Invalid, "%q is no time zone; name one such as Europe/Berlin", deck.Line(hours.Zone, deck.NameLimit))
	}
	return quiet{minutes[0], minutes[1], zone}, hours, nil
}

func minuteOf(at time.Time) int { return 60*at.Hour() + at.Minute() }

func (q quiet) covers(at time.Time) bool {
	if q.zone == nil {
		return false
	}
	minute := minuteOf(at.In(q.zone))
	if q.from < q.to {
		return q.from <= minute && minute < q.to
	}
	return q.from <= minute || minute < q.to
}

// heldUntil is when neither a snooze nor quiet hours hold alerts back any more, or zero if none does.
// It walks the clock on the wall, so an hour that daylight saving skips or repeats needs no case of its own.
func (q quiet) heldUntil(now, snoozedUntil time.Time) time.Time {
	until := later(now, snoozedUntil)
	for q.covers(until) {
		until = until.Truncate(time.Minute).Add(time.Minute)
	}
	if until.Equal(now) {
		return time.Time{}
	}
	return until.UTC()
}
