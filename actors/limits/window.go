package limits

import (
	"slices"
	"strconv"
	"time"

	"deckd/actors/deck"
)

// The spans of a rate, as parts of the window's length. For five hours they are 1 h, 30 min, 5 min and 1 min.
const (
	lookBack  = 5
	tooOld    = 10
	tooShort  = 60
	keepEvery = 300
)

const (
	// resetSlack is how far two readings of one window may differ on its end.
	resetSlack = 10 * time.Minute
	// wobble is how far a slow response's figure may trail a quick one's. A larger drop is a new allowance.
	wobble = 3
)

// window holds the recent readings of one window, oldest first.
type window []deck.LimitReading

func length(reading deck.LimitReading) time.Duration {
	return time.Duration(reading.Minutes) * time.Minute
}

func (w window) last() deck.LimitReading { return w[len(w)-1] }

// add takes readings in any order, and thins them to what a rate needs.
func (w window) add(reading deck.LimitReading) (_ window, changed bool) {
	at, known := slices.BinarySearchFunc(w, reading.ReadAt, func(r deck.LimitReading, t time.Time) int { return r.ReadAt.Compare(t) })
	if known || len(w) > 0 && w.last().ReadAt.Sub(reading.ReadAt) > length(reading)/lookBack {
		return w, false
	}
	w = slices.Insert(w, at, reading)
	newest, step := w.last(), length(reading)/keepEvery
	w = slices.DeleteFunc(w[:len(w)-1], func(r deck.LimitReading) bool { return newest.ReadAt.Sub(r.ReadAt) > length(r)/lookBack })
	kept := w[:0]
	for _, r := range w {
		if len(kept) == 0 || !r.ReadAt.Truncate(step).Equal(kept[len(kept)-1].ReadAt.Truncate(step)) {
			kept = append(kept, r)
		}
	}
	return append(kept, newest), true
}

func (w window) limit(now time.Time) deck.Limit {
	last := w.last()
	limit := deck.Limit{LimitReading: last, Window: name(last.Minutes), Outlook: deck.OutlookUnknown}
	end := last.ResetsAt
	if end.IsZero() {
		end = last.ReadAt.Add(length(last)) // It has reset by then at the latest.
	}
	if !now.Before(end) {
		limit.Outlook, limit.UsedPercent, limit.ResetsAt = deck.OutlookReset, 0, time.Time{}
		return limit
	}
	if last.UsedPercent >= 100 {
		limit.Outlook = deck.OutlookFull
		return limit
	}
	rate, known := w.rate(now)
	if !known {
		return limit
	}
	limit.PercentPerHour = &rate
	switch hours := (100 - last.UsedPercent) / rate; {
	case hours >= end.Sub(now).Hours():
		limit.Outlook = deck.OutlookResetsFirst
	default:
		limit.Outlook, limit.RunsOutAt = deck.OutlookRunsOut, now.Add(time.Duration(hours*float64(time.Hour))).Truncate(time.Second).UTC()
	}
	return limit
}

// rate counts up to now, so that it falls while the agent rests.
func (w window) rate(now time.Time) (percentPerHour float64, known bool) {
	last := w.last()
	first := last
	for _, r := range slices.Backward(w) {
		if now.Sub(r.ReadAt) > length(r)/lookBack || r.ResetsAt.Sub(last.ResetsAt).Abs() > resetSlack || r.UsedPercent > first.UsedPercent+wobble {
			break
		}
		first = r
	}
	if now.Sub(last.ReadAt) > length(last)/tooOld || last.ReadAt.Sub(first.ReadAt) < length(last)/tooShort {
		return 0, false
	}
	return max(last.UsedPercent-first.UsedPercent, 0) / now.Sub(first.ReadAt).Hours(), true
}

func name(minutes int) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes == 7*day:
		return "weekly"
	case minutes%day == 0:
		return strconv.Itoa(minutes/day) + "-day"
	case minutes%hour == 0:
		return strconv.Itoa(minutes/hour) + "-hour"
	}
	return strconv.Itoa(minutes) + "-minute"
}
