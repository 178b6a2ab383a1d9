package limits_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/actors/limits"
)

type memory struct {
	readings []deck.LimitReading
	failure  error
}

func (m *memory) LimitReadings(context.Context) ([]deck.LimitReading, error) { return m.readings, nil }

func (m *memory) SetLimitReadings(_ context.Context, readings []deck.LimitReading) error {
	if m.failure == nil {
		m.readings = readings
	}
	return m.failure
}

func in(minutes int) time.Time { return time.Now().Add(time.Duration(minutes) * time.Minute) }

// read is a reading of the five-hour window. Its times are in minutes from now.
func read(at int, used float64, resets int) deck.LimitReading {
	return deck.LimitReading{Agent: "codex", Minutes: 300, UsedPercent: used, ReadAt: in(at), ResetsAt: in(resets)}
}

func list(t *testing.T, l *limits.Limits, readings ...deck.LimitReading) []deck.Limit {
	t.Helper()
	for _, reading := range readings {
		l.Record(reading)
	}
	got, err := l.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestOutlook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type readings = []deck.LimitReading
		for name, c := range map[string]struct {
			readings
			outlook deck.Outlook
			used    float64
			left    int
		}{
			"one reading":            {readings{read(0, 40, 200)}, deck.OutlookUnknown, 40, 0},
			"too close together":     {readings{read(-4, 30, 200), read(0, 40, 200)}, deck.OutlookUnknown, 40, 0},
			"too old":                {readings{read(-50, 10, 200), read(-31, 40, 200)}, deck.OutlookUnknown, 40, 0},
			"a percent a minute":     {readings{read(-30, 10, 200), read(0, 40, 200)}, deck.OutlookRunsOut, 40, 60},
			"slower after a rest":    {readings{read(-60, 10, 200), read(-30, 40, 200)}, deck.OutlookRunsOut, 40, 120},
			"only the last hour":     {readings{read(-100, 0, 200), read(-30, 10, 200), read(0, 40, 200)}, deck.OutlookRunsOut, 40, 60},
			"the reset comes first":  {readings{read(-30, 10, 59), read(0, 40, 59)}, deck.OutlookResetsFirst, 40, 0},
			"no use":                 {readings{read(-30, 40, 200), read(0, 40, 200)}, deck.OutlookResetsFirst, 40, 0},
			"full":                   {readings{read(-90, 104, 200)}, deck.OutlookFull, 100, 0},
			"reset since":            {readings{read(-90, 100, -1)}, deck.OutlookReset, 0, 0},
			"not across a reset":     {readings{read(-30, 1, -10), read(0, 2, 290)}, deck.OutlookUnknown, 2, 0},
			"not across an upgrade":  {readings{read(-40, 80, 200), read(-30, 10, 200), read(0, 40, 200)}, deck.OutlookRunsOut, 40, 60},
			"a late one is not news": {readings{read(0, 40, 200), read(-30, 10, 200)}, deck.OutlookRunsOut, 40, 60},
			"nor an earlier window":  {readings{read(-2, 5, 290), read(0, 99, -10)}, deck.OutlookUnknown, 5, 0},
			"no reset time":          {readings{{Minutes: 300, UsedPercent: 50, ReadAt: in(-301)}}, deck.OutlookReset, 0, 0},
		} {
			got := list(t, limits.New(new(memory)), c.readings...)[0]
			if got.Outlook != c.outlook || got.UsedPercent != c.used || got.Window != "5-hour" ||
				got.RunsOutAt.IsZero() != (c.left == 0) || c.left > 0 && !got.RunsOutAt.Equal(in(c.left)) {
				t.Errorf("%s: %+v", name, got)
			}
		}
		if got := list(t, limits.New(new(memory)), read(-8*24*60, 50, 0), read(0, -1, 200), deck.LimitReading{ReadAt: in(0)}); len(got) > 0 {
			t.Errorf("old and senseless readings gave %+v", got)
		}
	})
}

func TestOrderAndRestartsChangeNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var readings []deck.LimitReading
		for second := range 7200 {
			reading := read(-120, float64(second)/100, 100)
			reading.ReadAt = reading.ReadAt.Add(time.Duration(second) * time.Second)
			readings = append(readings, reading)
		}
		want := list(t, limits.New(new(memory)), readings...)[0]
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(readings), func(i, j int) { readings[i], readings[j] = readings[j], readings[i] })

		store := &memory{failure: errors.New("disk full")}
		shuffled := limits.New(store)
		got := list(t, shuffled, readings...)
		if got[0].LimitReading != want.LimitReading || got[0].RunsOutAt.Sub(want.RunsOutAt).Abs() > time.Second {
			t.Errorf("shuffled: %+v, want %+v", got, want)
		}
		if err := shuffled.Serve(t.Context()); !errors.Is(err, store.failure) {
			t.Fatalf("a failed save gave %v", err)
		}
		stopped, stop := context.WithCancel(t.Context())
		stop()
		if store.failure = nil; shuffled.Serve(stopped) != nil || len(store.readings) > 62 {
			t.Errorf("%d readings were saved", len(store.readings))
		}
		if again := list(t, limits.New(store)); !reflect.DeepEqual(again, got) {
			t.Errorf("after a restart: %+v, want %+v", again, got)
		}
	})
}
