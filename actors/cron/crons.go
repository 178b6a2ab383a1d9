// Package cron adds tasks on a schedule.
//
// The store holds each cron with the time at which it is next due. That time is also the key of its
// task, and it only moves forward, so neither a crash nor a clock that is set back adds a task twice.
package cron

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/task"
)

const (
	maxCrons     = 100
	maxNameBytes = 64
)

// Record is a cron as it is stored.
type Record struct {
	deck.Cron
	// NotedAt is when an event last said that it was skipped or failed.
	NotedAt time.Time `json:"noted_at,omitzero"`
}

// Store keeps crons, and has the tasks that they added.
type Store interface {
	Crons(ctx context.Context) ([]Record, error)
	PutCron(ctx context.Context, record Record) error
	RemoveCron(ctx context.Context, id string) error
	Task(ctx context.Context, id string) (task.Record, error)
}

// Tasks is what crons need of the queue.
type Tasks interface {
	Check(ctx context.Context, by deck.Principal, wanted deck.NewTask) (task.Record, error)
	Add(ctx context.Context, command deck.Command, wanted deck.NewTask) (deck.TaskDetail, error)
	Schedule() deck.Schedule
}

// Options wire crons to the rest of deckd.
type Options struct {
	Store    Store
	Tasks    Tasks
	Problems *health.Problems
	Now      func() time.Time
	// Changed is told of each change. Its event is empty where one has said the same lately.
	Changed func(ctx context.Context, event deck.TaskEvent)
}

// Crons is safe for concurrent use.
type Crons struct {
	Options
	writing sync.Mutex
	wake    chan struct{}
}

// New reads nothing yet.
func New(options Options) *Crons { return &Crons{Options: options, wake: make(chan struct{}, 1)} }

// List returns the crons by name.
func (c *Crons) List(ctx context.Context) ([]deck.Cron, error) {
	records, err := c.Store.Crons(ctx)
	crons := make([]deck.Cron, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		crons[i], err = c.show(ctx, records[i])
	}
	slices.SortFunc(crons, func(a, b deck.Cron) int { return strings.Compare(a.Name, b.Name) })
	return crons, err
}

func (c *Crons) show(ctx context.Context, r Record) (deck.Cron, error) {
	r.Held = !c.Tasks.Schedule().Enabled
	last, err := c.lastTask(ctx, r)
	r.LastStatus = last.Status
	return r.Cron, err
}

func (c *Crons) lastTask(ctx context.Context, r Record) (task.Record, error) {
	if r.LastTask == "" {
		return task.Record{}, nil
	}
	return c.Store.Task(ctx, r.LastTask)
}

// Add makes a cron. A repeat under the command's key returns the first.
func (c *Crons) Add(ctx context.Context, command deck.Command, wanted deck.NewCron) (deck.Cron, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.add(ctx, command, deck.Cron{Name: wanted.Name, Schedule: wanted.Schedule, Zone: wanted.Zone, Enabled: !wanted.Disabled, Task: wanted.Task})
}

func (c *Crons) add(ctx context.Context, command deck.Command, wanted deck.Cron) (deck.Cron, error) {
	now := c.Now()
	r := Record{Cron: wanted}
	r.ID = "c" + deck.Digest(command.By.Name, cmp.Or(command.Key, deck.NewID(now)))[:7]
	r.Name, r.By, r.CreatedAt = strings.TrimSpace(r.Name), command.By.Name, now.UTC().Truncate(time.Millisecond)
	records, err := c.Store.Crons(ctx)
	if err != nil {
		return deck.Cron{}, err
	}
	if i := index(records, r.ID); i >= 0 {
		return c.show(ctx, records[i])
	}
	switch {
	case !validName(r.Name):
		err = deck.Errorf(deck.Invalid, "a cron's name starts with a letter or a digit, has no slash, and is one line of at most %d bytes", maxNameBytes)
	case index(records, r.Name) >= 0:
		err = deck.Errorf(deck.Conflict, "there is a cron called %q already; remove it first, or choose another name", r.Name)
	case len(records) >= maxCrons:
		err = deck.Errorf(deck.TooMany, "there are %d crons already; remove one first", maxCrons)
	default:
		err = c.complete(ctx, command.By, &r)
	}
	if err != nil {
		return deck.Cron{}, err
	}
	return c.save(ctx, r, event("cron.added", command.By.Name, r, r.Schedule+" in "+r.Zone))
}

func validName(name string) bool {
	return len(name) <= maxNameBytes && strings.IndexFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) == 0 &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == '/' || r == '\\' })
}

// complete checks a cron, and fills in its defaults and when it is due. The task's own defaults are left for each firing.
func (c *Crons) complete(ctx context.Context, by deck.Principal, r *Record) error {
	r.Schedule, r.Zone, r.Task.Title = strings.Join(strings.Fields(r.Schedule), " "), cmp.Or(r.Zone, "Local"), cmp.Or(r.Task.Title, r.Name)
	if err := r.plan(c.Now()); err != nil {
		return err
	}
	if r.Task.Parent != "" || len(r.Task.BlockedBy) > 0 {
		return deck.Errorf(deck.Invalid, "a cron's tasks have no blockers and no parent")
	}
	checked, err := c.Tasks.Check(ctx, by, r.Task)
	r.Task.Repo = checked.Repo // The folder that was named in it may go.
	return err
}

// plan counts from now, so nothing that was due before is made up for.
func (r *Record) plan(now time.Time) error {
	schedule, err := Parse(r.Schedule, r.Zone)
	if r.NextAt = (time.Time{}); err == nil && r.Enabled {
		r.NextAt = schedule.Next(now, now)
	}
	return err
}

// Enable turns a cron on or off.
func (c *Crons) Enable(ctx context.Context, command deck.Command, name string, enabled bool) (deck.Cron, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	r, err := c.find(ctx, name)
	if err != nil {
		return deck.Cron{}, err
	}
	if r.Enabled == enabled {
		return c.show(ctx, r)
	}
	r.Enabled, r.Failure, r.NextAt = enabled, "", time.Time{}
	if !enabled {
		return c.save(ctx, r, event("cron.disabled", command.By.Name, r, ""))
	}
	if err := r.plan(c.Now()); err != nil {
		return deck.Cron{}, err
	}
	return c.save(ctx, r, event("cron.enabled", command.By.Name, r, ""))
}

// Remove forgets a cron, and leaves its tasks.
func (c *Crons) Remove(ctx context.Context, command deck.Command, name string) (deck.Cron, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	r, err := c.find(ctx, name)
	if err == nil {
		err = c.Store.RemoveCron(ctx, r.ID)
	}
	if err != nil {
		return deck.Cron{}, err
	}
	deck.Signal(c.wake)
	c.Changed(ctx, event("cron.removed", command.By.Name, r, ""))
	r.NextAt = time.Time{}
	return r.Cron, nil
}

func (c *Crons) find(ctx context.Context, name string) (Record, error) {
	records, err := c.Store.Crons(ctx)
	if i := index(records, name); i >= 0 {
		return records[i], nil
	}
	return Record{}, cmp.Or(err, deck.Errorf(deck.NotFound, "no cron has the id or name %q", deck.Line(name, deck.NameLimit)))
}

func index(records []Record, name string) int {
	return slices.IndexFunc(records, func(r Record) bool { return r.ID == name || strings.EqualFold(r.Name, name) })
}

// save commits a person's change. The caller holds writing.
func (c *Crons) save(ctx context.Context, r Record, event deck.TaskEvent) (deck.Cron, error) {
	if err := c.Store.PutCron(ctx, r); err != nil {
		return deck.Cron{}, err
	}
	deck.Signal(c.wake)
	c.Changed(ctx, event)
	return c.show(ctx, r)
}

func event(kind, by string, r Record, text string) deck.TaskEvent {
	return deck.TaskEvent{Kind: kind, By: by, Text: strings.TrimSuffix(r.Name+": "+text, ": ")}
}
