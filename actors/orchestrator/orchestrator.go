// Package orchestrator runs the one agent that triages tasks, tells it what needs triage, and bounds what it does unwatched.
package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"sync"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/task"
)

// Name is how events, the audit log and the inbox call it.
const Name = "the orchestrator"

// self is deckd as the sender of a message.
var self = deck.Command{By: deck.Principal{Name: "deckd"}}

// Record is all that is stored of it. Without a Session none runs.
type Record struct {
	Session string `json:"session,omitempty"`
	deck.Casting
	StartedAt time.Time `json:"started_at,omitzero"`
	// Told holds the NeedsAt of each open matter that it has been told of, by task.
	Told map[string]time.Time `json:"told,omitempty"`

	// The rest counts from Since: the start of the day, or a person's last message.
	Since   time.Time      `json:"since,omitzero"`
	Turns   int            `json:"turns,omitempty"`
	Actions int            `json:"actions,omitempty"`
	Tries   map[string]int `json:"tries,omitempty"` // by task
}

// Store keeps this machine's Record, which at first is the zero value.
type Store interface {
	Orchestrator(ctx context.Context) (Record, error)
	SetOrchestrator(ctx context.Context, record Record) error
}

// Tasks is what it needs of tasks.
type Tasks interface {
	List(ctx context.Context, filter task.Filter) ([]deck.Task, error)
	Get(ctx context.Context, id string) (deck.TaskDetail, error)
	Escalate(ctx context.Context, command deck.Command, id, what string) (deck.TaskDetail, error)
	Room(ctx context.Context, withCost bool) (deck.SchedulerStatus, error)
	Note(ctx context.Context, event deck.TaskEvent) error
	Duty(session string) deck.Duty
}

// Sessions is what it needs of the sessions.
type Sessions interface {
	Live(id string) (deck.SessionDetail, bool)
	Rename(ctx context.Context, command deck.Command, name, title string) (deck.Session, error)
	MarkSeen(ctx context.Context, command deck.Command, name string, since time.Time) (deck.Session, error)
	Stop(ctx context.Context, command deck.Command, name string) (deck.Session, error)
}

// Options wire it to the rest of deckd.
type Options struct {
	Store    Store
	Tasks    Tasks
	Chats    task.Chats
	Sessions Sessions
	Log      *slog.Logger
	// Dir is its folder.
	Dir string
	// Unfit, if set, says why none can start.
	Unfit error
}

// Orchestrator is safe for concurrent use.
type Orchestrator struct {
	Options
	wake     chan struct{}
	seating  sync.Mutex // held through a start or a stop
	spawning sync.Mutex // held from the check of the scheduler's limits until the task counts against them
	writing  sync.Mutex // held across the store's write

	mu     sync.RWMutex // never held across a call, since tasks and sessions ask from within their commits
	record Record       // replaced, never changed in place
}

// Open takes up the one that ran before.
func Open(ctx context.Context, options Options) (*Orchestrator, error) {
	record, err := options.Store.Orchestrator(ctx)
	if err != nil {
		return nil, fmt.Errorf("load the orchestrator: %w", err)
	}
	return &Orchestrator{Options: options, record: record, wake: make(chan struct{}, 1)}, nil
}

func (o *Orchestrator) stored() Record {
	o.mu.RLock()
	defer o.mu.RUnlock()
	return o.record
}

// current returns the record as it counts now, and its chat if that is on the board.
func (o *Orchestrator) current() (record Record, session deck.SessionDetail, running bool) {
	if record = o.stored(); record.Session == "" {
		return record, session, false
	}
	session, running = o.Sessions.Live(record.Session)
	return record.renewed(session, time.Now()), session, running && session.Origin == deck.InChat
}

// change edits a copy of the record, which takes effect once it is stored.
func (o *Orchestrator) change(ctx context.Context, edit func(*Record) error) error {
	o.writing.Lock()
	defer o.writing.Unlock()
	record, _, _ := o.current()
	tries := map[string]int{}
	maps.Copy(tries, record.Tries)
	record.Tries = tries
	if err := edit(&record); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := o.Store.SetOrchestrator(ctx, record); err != nil {
		return fmt.Errorf("store the orchestrator: %w", err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.record = record
	return nil
}

const storeTimeout = 10 * time.Second

// Status says how it stands.
func (o *Orchestrator) Status() deck.Orchestrator {
	record, session, running := o.current()
	if !running {
		return deck.Orchestrator{}
	}
	holding, _ := record.holding(session, time.Now())
	return deck.Orchestrator{
		Running: true, Session: record.Session, Casting: record.Casting, StartedAt: record.StartedAt,
		TurnsLeft: maxTurns - record.Turns, ActionsLeft: maxActions - record.Actions, Holding: holding,
	}
}

// Attends reports whether a new matter would be told to it.
func (o *Orchestrator) Attends() bool {
	status := o.Status()
	return status.Running && status.Holding == ""
}

// Duty is that of its own session, and else what the session has for a task.
func (o *Orchestrator) Duty(session string) deck.Duty {
	if session != "" && session == o.stored().Session {
		return mainDuty
	}
	return o.Tasks.Duty(session)
}

var mainDuty = deck.Duty{Role: deck.AsMain, Access: deck.ReadAccess}

// Unwatched reports whether a session's latest turn is one that deckd began, for a task or for triage.
func (o *Orchestrator) Unwatched(session *deck.SessionDetail) bool {
	role := o.Duty(session.ID).Role
	return role != "" && (role != deck.AsMain || beganByDeckd(session))
}

// Start starts it, or gives the one that runs another model or effort.
func (o *Orchestrator) Start(ctx context.Context, command deck.Command, wanted deck.Casting) (deck.Orchestrator, error) {
	o.seating.Lock()
	defer o.seating.Unlock()
	order := chat.Order{Command: deck.Command{By: command.By}, Local: true, Duty: mainDuty}
	var err error
	switch record, _, running := o.current(); {
	case !running:
		err = o.open(ctx, order, wanted)
	case wanted.Agent != "" && wanted.Agent != record.Agent:
		err = deck.Errorf(deck.Conflict, "the orchestrator runs on %s; `deckctl main stop` ends it", record.Agent)
	case cmp.Or(wanted.Model, record.Model) != record.Model || cmp.Or(wanted.Effort, record.Effort) != record.Effort:
		err = o.recast(ctx, order, record, wanted)
	}
	return o.Status(), err
}

func (o *Orchestrator) open(ctx context.Context, order chat.Order, wanted deck.Casting) error {
	offer, err := o.Chats.Offer(ctx)
	if len(offer.Agents) > 0 {
		wanted.Agent = cmp.Or(wanted.Agent, offer.Agents[0])
	} else if wanted.Agent == "" && err == nil {
		err = deck.Errorf(deck.Conflict, "no agent is on deckd's PATH")
	}
	if err = cmp.Or(o.Unfit, err, os.MkdirAll(o.Dir, 0o700)); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // A caller who leaves must not leave a chat that nobody knows.
	opened, err := o.Chats.Start(ctx, order, wanted.Agent, o.Dir, chat.Change{Model: &wanted.Model, Effort: &wanted.Effort})
	if err != nil {
		return err
	}
	err = o.change(ctx, func(r *Record) error {
		*r = Record{Session: opened.ID, Casting: wanted, StartedAt: time.Now().UTC().Truncate(time.Millisecond)}
		return nil
	})
	if err != nil {
		return cmp.Or(err, o.Chats.End(ctx, opened.ID, "it could not be recorded", ""))
	}
	_, _ = o.Sessions.Rename(ctx, self, opened.ID, "Orchestrator") // It works without a name.
	o.note(ctx, "started", order.By.Name, opened.ID, wanted.Agent)
	deck.Signal(o.wake)
	return nil
}

func (o *Orchestrator) recast(ctx context.Context, order chat.Order, record Record, wanted deck.Casting) error {
	change := chat.Change{Model: new(cmp.Or(wanted.Model, record.Model))}
	if wanted.Effort != "" {
		change.Effort = &wanted.Effort
	}
	changed, err := o.Chats.Set(ctx, order, record.Session, change)
	if err != nil {
		return err
	}
	defer o.note(ctx, "changed", order.By.Name, record.Session, changed.Settings.Model+" "+changed.Settings.Effort)
	return o.change(ctx, func(r *Record) error {
		r.Model, r.Effort = changed.Settings.Model, changed.Settings.Effort
		return nil
	})
}

// Stop takes its role away and ends its chat.
func (o *Orchestrator) Stop(ctx context.Context, command deck.Command) error {
	o.seating.Lock()
	defer o.seating.Unlock()
	session, err := o.dismiss(ctx, command.By.Name, "")
	if session == "" || err != nil {
		return err
	}
	if err := o.Chats.End(context.WithoutCancel(ctx), session, "the orchestrator was stopped", command.By.Name); deck.CodeOf(err) != deck.NotFound {
		return err
	}
	return nil
}

// dismiss returns the session that had the role. The caller holds seating.
func (o *Orchestrator) dismiss(ctx context.Context, by, why string) (session string, err error) {
	if session = o.stored().Session; session == "" {
		return "", nil
	}
	if err = o.change(ctx, func(r *Record) error { *r = Record{}; return nil }); err == nil {
		o.note(ctx, "stopped", by, session, why)
	}
	return session, err
}

func (o *Orchestrator) note(ctx context.Context, kind, by, session, text string) {
	if err := o.Tasks.Note(ctx, deck.TaskEvent{Kind: "orchestrator." + kind, By: by, Session: session, Text: text}); err != nil {
		o.Log.Warn("could not record an event of the orchestrator", "kind", kind, "error", err)
	}
}
