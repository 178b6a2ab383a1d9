package task

import (
	"cmp"
	"context"
	"math"
	"strings"

	"deckd/actors/deck"
)

// maxConcurrency leaves room among a machine's chat processes for a person's own.
const maxConcurrency = 12

var defaultSchedule = deck.Schedule{
	Concurrency: 3, DailySpawns: 20, VerifyConcurrency: 1, Hours: always, StallMinutes: 15, AutoReview: true, ReviewRounds: 4, EscalateMinutes: 5,
}

// Schedule returns the scheduler's settings.
func (t *Tasks) Schedule() deck.Schedule {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.schedule
}

// SetSchedule changes them.
func (t *Tasks) SetSchedule(ctx context.Context, command deck.Command, change deck.ScheduleChange) (deck.SchedulerStatus, error) {
	event, err := t.reschedule(ctx, change)
	if event.By = command.By.Name; err == nil && event.Kind != "" {
		err = t.Note(ctx, event)
	}
	if err != nil {
		return deck.SchedulerStatus{}, err
	}
	return t.Status(ctx)
}

func (t *Tasks) reschedule(ctx context.Context, change deck.ScheduleChange) (event deck.TaskEvent, err error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	s := t.Schedule()
	var names []string
	set(&names, "concurrency", &s.Concurrency, change.Concurrency)
	set(&names, "daily spawns", &s.DailySpawns, change.DailySpawns)
	set(&names, "daily cost", &s.DailyCostUSD, change.DailyCostUSD)
	set(&names, "verify concurrency", &s.VerifyConcurrency, change.VerifyConcurrency)
	set(&names, "hours", &s.Hours, change.Hours)
	set(&names, "stall", &s.StallMinutes, change.StallMinutes)
	set(&names, "auto-review", &s.AutoReview, change.AutoReview)
	set(&names, "review rounds", &s.ReviewRounds, change.ReviewRounds)
	set(&names, "escalation", &s.EscalateMinutes, change.EscalateMinutes)
	if event.Text = strings.Join(names, ", "); event.Text != "" {
		event.Kind = "scheduler.set"
	}
	if set(&names, "", &s.Enabled, change.Enabled) {
		event.Kind = map[bool]string{true: "scheduler.on", false: "scheduler.off"}[s.Enabled]
	}
	if err = checkSchedule(s); err == nil {
		err = t.Store.SaveSchedule(ctx, s)
	}
	if err == nil {
		t.mu.Lock()
		t.schedule = s
		t.mu.Unlock()
		t.verifying.resize(s.VerifyConcurrency)
	}
	return event, err
}

func checkSchedule(s deck.Schedule) error {
	const week = 7 * 24 * 60
	within := func(name string, value, least, most int) error {
		if value < least || value > most {
			return deck.Errorf(deck.Invalid, "%s is from %d to %d", name, least, most)
		}
		return nil
	}
	_, err := parseHours(s.Hours)
	if s.DailyCostUSD < 0 || math.IsNaN(s.DailyCostUSD) || math.IsInf(s.DailyCostUSD, 0) {
		err = deck.Errorf(deck.Invalid, "the daily cost is an amount in dollars, or 0 for no limit")
	}
	return cmp.Or(err, within("the concurrency", s.Concurrency, 1, maxConcurrency), within("the number of daily spawns", s.DailySpawns, 0, 100_000),
		within("the verify concurrency", s.VerifyConcurrency, 1, maxConcurrency), within("the stall time in minutes", s.StallMinutes, 0, week),
		within("the number of review rounds", s.ReviewRounds, 1, 20), within("the escalation time in minutes", s.EscalateMinutes, 0, week))
}
