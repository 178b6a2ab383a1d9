package cron_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"deckd/actors/cron"
	"deckd/actors/deck"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func at(text string) time.Time { return must(time.Parse("2006-01-02 15:04Z07:00", text)) }

func firings(s cron.Schedule, from, to time.Time) (times []time.Time) {
	for due := s.Next(from, from); !due.After(to); due = s.Next(due, due) {
		times = append(times, due)
	}
	return times
}

func TestWhenAScheduleFires(t *testing.T) {
	for _, c := range []struct{ why, schedule, zone, from, want string }{
		{"a skipped time", "30 2 * * *", "Europe/Berlin", "2027-03-27 12:00Z", "03-28 03:00+02:00, 03-29 02:30+02:00"},
		{"two skipped times", "15,45 2 * * *", "Europe/Berlin", "2027-03-27 12:00Z", "03-28 03:00+02:00, 03-29 02:15+02:00"},
		{"a skipped time and the next", "0 2,3 * * *", "Europe/Berlin", "2027-03-27 12:00Z", "03-28 03:00+02:00, 03-29 02:00+02:00"},
		{"a repeated time", "30 2 * * *", "Europe/Berlin", "2027-10-30 12:00Z", "10-31 02:30+02:00, 11-01 02:30+01:00"},
		{"from inside the repeat", "30 2 * * *", "Europe/Berlin", "2027-10-31 02:10+01:00", "11-01 02:30+01:00"},
		{"a rhythm in the repeat", "*/30 0-6 * * *", "Europe/Berlin", "2027-10-31 02:10+02:00", "10-31 02:30+02:00, 10-31 02:00+01:00, 10-31 02:30+01:00"},
		{"hourly in the gap", "30 * * * *", "Europe/Berlin", "2027-03-28 01:00+01:00", "03-28 01:30+01:00, 03-28 03:30+02:00"},
		{"a rhythm that is all skipped", "*/20 2 * * *", "Europe/Berlin", "2027-03-27 12:00Z", "03-28 03:00+02:00, 03-29 02:00+02:00"},
		{"no midnight", "@daily", "America/Santiago", "2027-09-04 12:00Z", "09-05 01:00-03:00, 09-06 00:00-03:00"},
		{"half an hour", "15 2 * * *", "Australia/Lord_Howe", "2027-10-02 00:00Z", "10-03 02:30+11:00, 10-04 02:15+11:00"},
		{"an interval", "@every 50m", "Australia/Lord_Howe", "2027-10-03 01:00+10:30", "10-03 01:50+10:30, 10-03 03:10+11:00"},
		{"an odd offset", "0 4 * * *", "Asia/Kathmandu", "2027-01-01 00:00Z", "01-02 04:00+05:45"},
		{"Sunday as 7", "0 9 * * 6-7", "UTC", "2027-01-01 00:00Z", "01-02 09:00Z, 01-03 09:00Z, 01-09 09:00Z"},
		{"Sunday last", "0 9 * * SAT-Sun", "UTC", "2027-01-02 10:00Z", "01-03 09:00Z, 01-09 09:00Z"},
		{"a day or a weekday", "0 0 13 * fri", "UTC", "2027-01-09 00:00Z", "01-13 00:00Z, 01-15 00:00Z"},
		{"eight years on", "0 0 29 2 *", "Europe/Berlin", "2096-03-01 00:00Z", "02-29 00:00+01:00"},
	} {
		schedule, due := must(cron.Parse(c.schedule, c.zone)), at(c.from)
		var got []string
		for range strings.SplitSeq(c.want, ",") {
			due = schedule.Next(due, due)
			got = append(got, due.Format("01-02 15:04Z07:00"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", c.why, got, c.want)
		}
	}
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for schedule, why := range map[string]string{
		"0 0 30 2 *": "never fires", "0 0 31 4,6 *": "never fires", ", * * * *": "never fires", "* , * * *": "never fires", "* * * , *": "never fires",
		"": "needs a minute", "* * * *": "needs a minute", "0 0 0 * * *": "needs a minute", "60 * * * *": "above maximum", "@reboot": "cannot be read",
		"TZ=UTC": "cannot name a zone", "@every 59s": "more than once", "@every -1h": "more than once", strings.Repeat("1,", 300) + "1 * * * *": "too long",
	} {
		if _, err := cron.Parse(schedule, "UTC"); deck.CodeOf(err) != deck.Invalid || !strings.Contains(err.Error(), why) {
			t.Errorf("%q: got %v, want %q", schedule, err, why)
		}
	}
	for _, zone := range []string{"Mars/Olympus", "CET-1CEST,M3.5.0", "W. Europe Standard Time", "../etc/passwd"} {
		if _, err := cron.Parse("@daily", zone); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%q: got %v", zone, err)
		}
	}
}

// changes are moments at which a zone moves its clocks, and the end of a leap year that only a rule covers.
var changes = [][2]string{
	{"Europe/Berlin", "2027-03-28 01:00Z"}, {"Europe/Berlin", "2027-10-31 01:00Z"}, {"Europe/Berlin", "2040-12-31 00:00Z"},
	{"America/Santiago", "2027-04-04 03:00Z"}, {"America/Santiago", "2027-09-05 04:00Z"},
	{"Australia/Lord_Howe", "2027-04-03 15:00Z"}, {"Australia/Lord_Howe", "2027-10-02 15:30Z"},
	{"Asia/Kathmandu", "1985-12-31 18:30Z"}, {"Pacific/Apia", "2011-12-30 10:00Z"}, {"Antarctica/Troll", "2027-10-31 01:00Z"},
}

// field is drawn as the values that it allows and as its text, so the oracle needs no parser.
type field struct {
	text    string
	allowed func(int) bool
}

func drawField(t *rapid.T, size int, likely ...int) field {
	value := rapid.OneOf(rapid.SampledFrom(likely), rapid.IntRange(0, size-1))
	a, b := value.Draw(t, "a"), value.Draw(t, "b")
	return rapid.SampledFrom([]field{
		{fmt.Sprint(a), func(n int) bool { return n == a }},
		{"*", func(int) bool { return true }},
		{fmt.Sprint(a, ",", b), func(n int) bool { return n == a || n == b }},
		{fmt.Sprint(min(a, b), "-", max(a, b)), func(n int) bool { return min(a, b) <= n && n <= max(a, b) }},
		{fmt.Sprint("*/", a+1), func(n int) bool { return n%(a+1) == 0 }},
	}).Draw(t, "form")
}

func TestSchedulesAgreeWithWatchingTheClock(t *testing.T) {
	for _, change := range changes {
		zone, moment := must(time.LoadLocation(change[0])), at(change[1])
		clock := func(instant time.Time) time.Time {
			_, offset := instant.In(zone).Zone()
			return instant.UTC().Add(time.Duration(offset) * time.Second)
		}
		rapid.Check(t, func(t *rapid.T) {
			minute, hour := drawField(t, 60, 0, 14, 30, 45), drawField(t, 24, clock(moment).Hour(), clock(moment.Add(-time.Minute)).Add(time.Minute).Hour())
			weekday := drawField(t, 7, int(clock(moment).Weekday()))
			inHour := func(reading time.Time) bool {
				return hour.allowed(reading.Hour()) && weekday.allowed(int(reading.Weekday()))
			}
			matches := func(reading time.Time) bool { return minute.allowed(reading.Minute()) && inHour(reading) }
			everyHour := true
			for n := range 24 {
				everyHour = everyHour && hour.allowed(n)
			}
			paced := everyHour || minute.text[0] == '*'

			from, to := moment.Add(time.Duration(rapid.IntRange(-3*3600, 2*3600).Draw(t, "from"))*time.Second), moment.Add(26*time.Hour)
			var want []time.Time
			furthest := clock(moment.Add(-4 * time.Hour))
			for instant := moment.Add(-4 * time.Hour); !instant.After(to); instant = instant.Add(time.Minute) {
				reading, reached := clock(instant), false
				for furthest.Before(reading) {
					furthest = furthest.Add(time.Minute)
					reached = reached || matches(furthest)
				}
				if paced && inHour(reading) {
					reached = matches(reading)
				}
				if reached && instant.After(from) {
					want = append(want, instant)
				}
			}
			text := minute.text + " " + hour.text + " * * " + weekday.text
			if got := firings(must(cron.Parse(text, change[0])), from, to); !slices.EqualFunc(got, want, time.Time.Equal) {
				t.Fatalf("%q in %s from %s:\n got %v\nwant %v", text, zone, from, got, want)
			}
		})
	}
}

func TestEveryFewMinutesKeepsItsPace(t *testing.T) {
	for _, change := range changes {
		for text, pace := range map[string]time.Duration{"* * * * *": 1, "*/5 * * * *": 5, "7/15 * * * *": 15, "@every 47m": 47} {
			moment := at(change[1])
			times := firings(must(cron.Parse(text, change[0])), moment.Add(-3*time.Hour), moment.Add(3*time.Hour))
			if len(times) != int(360/pace) {
				t.Errorf("%q in %s fires %d times in six hours", text, change[0], len(times))
			}
			for i := 1; i < len(times); i++ {
				if times[i].Sub(times[i-1]) != pace*time.Minute {
					t.Errorf("%q in %s: %s follows %s", text, change[0], times[i], times[i-1])
				}
			}
		}
	}
}
