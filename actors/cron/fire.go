package cron

import (
	"context"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
)

const (
	// lookEvery bounds each wait, since timers count neither a sleep of the machine nor a change of its clock.
	lookEvery = time.Minute
	// noteEvery keeps a cron that is skipped each minute from burying all other events.
	noteEvery = 50 * time.Minute
)

var failing = deck.Problem{Code: "cron_failed", Warning: true, Message: "a cron could not add its task", Fix: "see why in `deckctl cron ls`"}

// Serve fires each cron when it is due. It has no timer while none is enabled.
func (c *Crons) Serve(ctx context.Context) error {
	for ctx.Err() == nil {
		soonest, err := c.fireDue(ctx)
		if err != nil {
			return err
		}
		c.sleep(ctx, soonest)
	}
	return nil
}

func (c *Crons) sleep(ctx context.Context, until time.Time) {
	for {
		var alarm <-chan time.Time
		if !until.IsZero() {
			alarm = time.After(min(until.Sub(c.Now()), lookEvery))
		}
		select {
		case <-alarm:
			if c.Now().Before(until) {
				continue
			}
		case <-c.wake:
		case <-ctx.Done():
		}
		return
	}
}

func (c *Crons) fireDue(ctx context.Context) (soonest time.Time, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	records, err := c.Store.Crons(ctx)
	if err != nil {
		return soonest, err
	}
	records = slices.DeleteFunc(records, func(r Record) bool { return !r.Enabled })
	for i := range records {
		r := &records[i]
		now, next := c.Now().Round(0), r.NextAt
		if !now.Before(next) {
			if err := c.fire(ctx, r, now); err != nil {
				return soonest, err
			}
			if next = r.NextAt; !now.Before(next) {
				next = now.Add(lookEvery)
			}
		}
		if soonest.IsZero() || next.Before(soonest) {
			soonest = next
		}
	}
	if slices.ContainsFunc(records, func(r Record) bool { return r.Failure != "" }) {
		c.Problems.Report(failing)
	} else {
		c.Problems.Clear(failing)
	}
	return soonest, nil
}

// fire deals with all the times at which a cron has been due at once. After a failure that may pass, it stays due.
func (c *Crons) fire(ctx context.Context, r *Record, now time.Time) error {
	last, err := c.lastTask(ctx, *r)
	if err != nil {
		return err
	}
	var told deck.TaskEvent
	schedule, failure := Parse(r.Schedule, r.Zone)
	readable := failure == nil
	if readable && underWay(last.Task) {
		r.Skipped, r.Failure = r.Skipped+1, ""
		told = r.rarely(now, event("cron.skipped", r.actor(), *r, fmt.Sprintf("its last task, %s, is %s", last.ID, last.Status)))
	} else if readable {
		_, failure = c.addTask(ctx, r, r.NextAt.UTC().Format(time.RFC3339))
		told = fired(r.actor(), *r, now.Sub(r.NextAt))
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure != nil {
		r.Failure = deck.Line(failure.Error(), 2*deck.SummaryLimit)
		told = r.rarely(now, event("cron.failed", r.actor(), *r, r.Failure))
	}
	if readable && (failure == nil || !slices.Contains([]deck.Code{deck.Internal, deck.Unavailable}, deck.CodeOf(failure))) {
		r.NextAt = schedule.Next(r.NextAt, now)
	}
	if err := c.Store.PutCron(ctx, *r); err != nil {
		return err
	}
	c.Changed(ctx, told)
	return nil
}

// underWay is false for a task that waits for a person, which could hold its cron up for weeks.
func underWay(t deck.Task) bool {
	if t.Status == deck.TaskInReview {
		return t.Step != deck.NoStep && t.Step != deck.StepMerge && t.Step != deck.StepClose
	}
	return t.ID != "" && t.Status != deck.TaskBlocked && !t.Status.Finished()
}

func (r *Record) actor() string { return "cron " + r.Name }

func (r *Record) rarely(now time.Time, event deck.TaskEvent) deck.TaskEvent {
	if now.Sub(r.NotedAt) < noteEvery {
		return deck.TaskEvent{}
	}
	r.NotedAt = now
	return event
}

func (c *Crons) addTask(ctx context.Context, r *Record, occasion string) (deck.TaskDetail, error) {
	command := deck.Command{By: deck.Principal{Name: r.actor(), Scope: deck.ScopeAct}}
	if occasion != "" {
		command.Key = r.ID + " " + occasion
	}
	added, err := c.Tasks.Add(ctx, command, r.Task)
	if err == nil {
		r.LastTask, r.LastAt, r.Skipped, r.Failure, r.NotedAt = added.ID, added.CreatedAt, 0, "", time.Time{}
	}
	return added, err
}

func fired(by string, r Record, late time.Duration) deck.TaskEvent {
	told := event("cron.fired", by, r, "")
	if late > 2*lookEvery {
		told = event("cron.fired", by, r, "it was due "+r.NextAt.Format("Mon 2 Jan 15:04 -07:00"))
	}
	told.Task = r.LastTask
	return told
}

// Run adds a cron's task now, and leaves its schedule as it is.
func (c *Crons) Run(ctx context.Context, command deck.Command, name string) (run deck.CronRun, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	r, err := c.find(ctx, name)
	if err == nil {
		run.TaskDetail, err = c.addTask(ctx, &r, command.Key)
	}
	if err == nil {
		run.Cron, err = c.save(ctx, r, fired(command.By.Name, r, 0))
	}
	return run, err
}
