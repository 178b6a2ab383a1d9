package ledger

import (
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
)

// period reads a query's time zone and days.
func period(query Query, now time.Time) (zone *time.Location, selection deck.Selection, err error) {
	if zone = time.Local; query.TZ != "" {
		if zone, err = time.LoadLocation(query.TZ); err != nil {
			return nil, selection, deck.Errorf(deck.Invalid, "unknown time zone %q; use a name such as UTC or Europe/Berlin", deck.Line(query.TZ, deck.NameLimit))
		}
	}
	if query.Since != "" {
		first, err := parseDay("since", query.Since, now.In(zone))
		if err != nil {
			return nil, selection, err
		}
		selection.From = StartOfDay(first, zone)
	}
	if query.Until != "" {
		last, err := parseDay("until", query.Until, now.In(zone))
		if err != nil {
			return nil, selection, err
		}
		if selection.To = StartOfDay(last.AddDate(0, 0, 1), zone); !selection.To.After(selection.From) {
			return nil, selection, deck.Errorf(deck.Invalid, "until (%s) is before since (%s)", query.Until, query.Since)
		}
	}
	return zone, selection, nil
}

// parseDay returns a date at midnight UTC, where every day has 24 hours.
func parseDay(name, text string, now time.Time) (time.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	count, relative := strings.CutSuffix(text, "d")
	switch days, err := strconv.ParseUint(count, 10, 16); {
	case text == "today":
		return today, nil
	case text == "yesterday":
		return today.AddDate(0, 0, -1), nil
	case relative && err == nil && days > 0:
		return today.AddDate(0, 0, 1-int(days)), nil
	}
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	return today, deck.Errorf(deck.Invalid, "%s is %q; use a day such as 2026-08-31, today, yesterday, or 7d for the last seven days", name, deck.Line(text, deck.NameLimit))
}

// StartOfDay returns the first moment of a date in a zone, where midnight may be skipped or come twice.
func StartOfDay(date time.Time, zone *time.Location) time.Time {
	const furthestAhead = 15 * time.Hour
	midnight := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC)
	at := midnight.Add(-furthestAhead).In(zone)
	for _, offset := at.Zone(); at.Unix()+int64(offset) < midnight.Unix(); _, offset = at.Zone() {
		at = at.Add(quarterHour)
	}
	return at
}

// zoneName gives the machine's zone, whose name Go does not know, by its abbreviation.
func zoneName(zone *time.Location) string {
	if name := zone.String(); name != "Local" {
		return name
	}
	return time.Now().In(zone).Format("MST")
}
