package cron

import (
	"regexp"
	"strings"
	"time"

	crontab "github.com/robfig/cron/v3"

	"deckd/actors/deck"
)

const (
	maxScheduleBytes = 512
	allHours         = 1<<24 - 1
)

// Schedule says when a cron is due.
//
// The library only reads the fields and walks a calendar without clock changes. Given a zone,
// it would pass over a time that the clocks skip, and fire twice at one that they repeat.
type Schedule struct {
	zone   *time.Location
	every  time.Duration
	fields *crontab.SpecSchedule // in UTC, which stands for what the zone's clocks read
	// paced is for a schedule that names a rhythm rather than times of day.
	paced bool
}

// Parse reads a schedule that is to hold in a zone.
func Parse(text, zone string) (s Schedule, err error) {
	if s.zone, err = time.LoadLocation(zone); err != nil {
		return s, deck.Errorf(deck.Invalid, "unknown time zone %q; use a name such as UTC or Europe/Berlin", deck.Line(zone, deck.NameLimit))
	}
	refuse := func(why string) (Schedule, error) {
		return s, deck.Errorf(deck.Invalid, "the schedule %q %s", deck.Line(text, deck.NameLimit), why)
	}
	fields := strings.Fields(text)
	switch {
	case len(text) > maxScheduleBytes:
		return refuse("is too long")
	case strings.Contains(text, "="): // The library panics on a zone with nothing after it.
		return refuse("cannot name a zone; give that by itself")
	case len(fields) == 5:
		fields[4] = withSundayAsZero(fields[4])
	case len(fields) == 0 || fields[0][0] != '@':
		return refuse(`needs a minute, an hour, a day, a month and a weekday, as in "30 2 * * 1-5", or is such as @daily or "@every 90m"`)
	}
	parsed, err := crontab.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return refuse("cannot be read: " + deck.Line(err.Error(), deck.SummaryLimit))
	}
	if delay, ok := parsed.(crontab.ConstantDelaySchedule); ok {
		if s.every = delay.Delay; s.every < time.Minute {
			return refuse("fires more than once a minute")
		}
		return s, nil
	}
	s.fields = parsed.(*crontab.SpecSchedule)
	s.fields.Location = time.UTC
	s.paced = s.fields.Hour&allHours == allHours || strings.ContainsAny(fields[0], "*?/")
	// The library would look for ever for a minute or an hour in a field that is only a comma.
	if s.fields.Minute == 0 || s.fields.Hour == 0 || s.fields.Next(time.Unix(0, 0)).IsZero() {
		return refuse("never fires")
	}
	return s, nil
}

// withSundayAsZero rewrites the weekday 7, which crontabs allow and the library does not.
func withSundayAsZero(weekdays string) string {
	toSunday := regexp.MustCompile(`(?i)^([1-6]|mon|tue|wed|thu|fri|sat)-(7|sun)$`)
	items := strings.Split(weekdays, ",")
	for i, item := range items {
		switch item {
		case "7":
			items[i] = "0"
		case "0-7":
			items[i] = "0-6"
		default:
			items[i] = toSunday.ReplaceAllString(item, "$1-6,0")
		}
	}
	return strings.Join(items, ",")
}

// Next returns the first time after now at which it is due. An interval counts from an earlier time, since.
func (s Schedule) Next(since, now time.Time) time.Time {
	now = now.Truncate(time.Second).In(s.zone)
	if s.every > 0 {
		return now.Add(s.every - now.Sub(since.Truncate(time.Second))%s.every)
	}
	// Each round takes a stretch in which the zone's offset stays the same.
	for from := now.Add(time.Second); ; {
		start, end := from.ZoneBounds()
		offset := offsetAt(from)
		first := from.UTC().Add(offset)
		if !start.IsZero() {
			left, entered := start.UTC().Add(offsetAt(start.Add(-time.Second))), start.UTC().Add(offset)
			if start.Equal(from) && s.reading(left).Before(entered) && !s.runsAt(entered) {
				return from
			}
			if !s.paced && left.After(first) {
				first = left // The clocks have shown the times up to there before.
			}
		}
		due := s.reading(first).Add(-offset).In(s.zone)
		if !end.IsZero() && !end.After(from) {
			end = end.Add(24 * time.Hour) // Where a rule gives the changes, Go ends a leap year a day early.
		}
		if end.IsZero() || due.Before(end) {
			return due
		}
		from = end
	}
}

// reading returns the first reading of the clock from the given one on that the fields match.
func (s Schedule) reading(from time.Time) time.Time {
	const searched = 5 // years, by the library; 29 February can be eight away
	for ; ; from = from.AddDate(searched, 0, 0) {
		if found := s.fields.Next(from.Add(-time.Second)); !found.IsZero() {
			return found
		}
	}
}

// runsAt reports whether a rhythm goes on in a reading's hour, and so needs nothing made up for.
func (s Schedule) runsAt(reading time.Time) bool {
	hour := reading.Truncate(time.Hour)
	return s.paced && s.reading(hour).Sub(hour) < time.Hour
}

func offsetAt(at time.Time) time.Duration {
	_, seconds := at.Zone()
	return time.Duration(seconds) * time.Second
}
