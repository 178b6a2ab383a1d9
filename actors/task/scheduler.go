package task

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Dispatch starts ready tasks while the scheduler is on. Each commit wakes it, and a timer only while a time holds a task back.
func (t *Tasks) Dispatch(ctx context.Context) error {
	for {
		var alarm <-chan time.Time
		started, waits, err := t.startNext(ctx)
		switch {
		case err != nil:
			return err
		case started:
			continue
		case waits:
			alarm = time.After(time.Until(time.Now().Truncate(longestSleep).Add(longestSleep)))
		}
		select {
		case <-t.wake:
		case <-alarm:
		case <-ctx.Done():
			return nil
		}
	}
}

func (t *Tasks) startNext(ctx context.Context) (started, waits bool, err error) {
	schedule := t.Schedule()
	if !schedule.Enabled || t.running() >= schedule.Concurrency {
		return false, false, nil
	}
	next, err := t.Store.Tasks(ctx, Filter{Ready: true, Limit: 1})
	if err != nil || len(next) == 0 {
		return false, false, err
	}
	status, err := t.standing(ctx, schedule.DailyCostUSD > 0)
	if _, limited := status.Limited[next[0].Agent]; err == nil && limited {
		next, err = t.Store.Tasks(ctx, Filter{Ready: true, Limit: 1, Except: slices.Sorted(maps.Keys(status.Limited))})
	}
	if err != nil || status.Holding != "" || len(next) == 0 {
		return false, true, err
	}
	_, err = t.change(ctx, next[0].ID, func(d *draft) error {
		if schedule := t.Schedule(); !d.Ready || !schedule.Enabled || t.running() >= schedule.Concurrency {
			return errUnchanged
		}
		d.by = "the scheduler"
		d.start()
		return nil
	})
	return true, false, err
}

func (t *Tasks) running() (count int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, h := range t.live {
		if h.atWork {
			count++
		}
	}
	return count
}

// Status says how the scheduler stands.
func (t *Tasks) Status(ctx context.Context) (status deck.SchedulerStatus, err error) {
	if status, err = t.standing(ctx, true); err == nil {
		status.Ready, err = t.Store.ReadyTasks(ctx, 0, "")
	}
	return status, err
}

func (t *Tasks) standing(ctx context.Context, withCost bool) (status deck.SchedulerStatus, err error) {
	if status, err = t.Room(ctx, withCost); !status.Enabled {
		status.Holding, status.Until = "the scheduler is off", time.Time{}
	}
	return status, err
}

// Room says which of the scheduler's limits keeps a task from starting, whether or not the scheduler is on.
func (t *Tasks) Room(ctx context.Context, withCost bool) (status deck.SchedulerStatus, err error) {
	now := time.Now()
	today, tomorrow := day(now)
	status.Schedule, status.Running = t.Schedule(), t.running()
	if status.SpawnsToday, err = t.Store.CountTaskEvents(ctx, startedEvent, today); err == nil {
		status.Limited, err = t.limited(ctx, now)
	}
	if err == nil && withCost {
		var sessions []string
		if sessions, err = t.Store.TaskSessions(ctx, today); err == nil {
			status.CostTodayUSD, _, status.Unpriced, err = t.spent(ctx, sessions, today)
		}
	}
	open, _ := parseHours(status.Hours) // It was checked when it was set.
	switch {
	case status.DailySpawns > 0 && status.SpawnsToday >= status.DailySpawns:
		status.Holding, status.Until = fmt.Sprintf("today's limit of %d spawns is reached", status.DailySpawns), open.next(tomorrow)
	case status.DailyCostUSD > 0 && status.CostTodayUSD >= status.DailyCostUSD:
		status.Holding, status.Until = fmt.Sprintf("today's limit of $%v is reached", status.DailyCostUSD), open.next(tomorrow)
	case !open.hold(now):
		status.Holding, status.Until = "the scheduler's hours are "+status.Hours, open.next(now)
	case status.Running >= status.Concurrency:
		status.Holding = fmt.Sprintf("%d of %d places are taken", status.Running, status.Concurrency)
	}
	return status, err
}

// limited says until when each agent is at a limit of its plan: by its own figures, or as a task has found.
func (t *Tasks) limited(ctx context.Context, now time.Time) (map[string]time.Time, error) {
	until := map[string]time.Time{}
	note := func(agent string, reset time.Time) {
		if reset.After(now) && reset.After(until[agent]) {
			until[agent] = reset
		}
	}
	limits, err := t.Limits(ctx)
	for _, limit := range limits {
		if limit.Outlook == deck.OutlookFull && limit.Pool == "" {
			note(limit.Agent, limit.ResetsAt)
		}
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, h := range t.live {
		note(h.agent, h.waitsUntil)
	}
	return until, err
}
