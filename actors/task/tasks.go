// Package task sees queued work through its worker, its verify command and its reviewer.
//
// The store holds each task with the step that it is at. A command only changes that record. The task's
// actor then runs the step, which commits the next one, and can be run again after a crash at any point.
package task

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/health"
)

// Options wire tasks to the rest of deckd.
type Options struct {
	Store      Store
	Chats      Chats
	Sessions   Sessions
	Workspaces Workspaces
	Runner     Runner
	Forge      Forge
	System     *actor.ActorSystem
	Problems   *health.Problems
	Log        *slog.Logger
	// Agents are all that can work on tasks, installed or not.
	Agents []string
	// Settings returns those of a repository, with their defaults. Without a repository they are for scratch tasks.
	Settings func(repo string) (deck.RepoSettings, error)
	// Spent returns what a session has cost since a quarter hour, or at all.
	Spent  func(ctx context.Context, session string, since time.Time) (deck.Totals, error)
	Limits func(ctx context.Context) ([]deck.Limit, error)
	// Reset says whether a turn failed on a usage limit, and when that resets if it is known.
	Reset func(ctx context.Context, agent string, failure deck.Event) (at time.Time, limited bool)
	// Advise recommends one of the installed agents for a task's text.
	Advise func(ctx context.Context, text string, installed []string) (deck.Recommendation, error)
	// PollEvery is how often a pull request is looked at.
	PollEvery time.Duration

	// Recall, if set, returns the memories that bear on a task.
	Recall func(ctx context.Context, repo, text string) ([]string, error)
	// CommandTime, if set, is the processor time of all that runs below a process.
	CommandTime func(pid int) time.Duration
	// Orchestrated, if set, reports whether the orchestrator runs.
	Orchestrated func() bool
}

// Observer is told of each commit, in order. It must not block. The task is empty for events that have none.
type Observer func(task deck.Task, events []deck.TaskEvent)

// Tasks is safe for concurrent use.
type Tasks struct {
	Options
	observers []Observer
	verifying queue
	wake      chan struct{} // of the scheduler
	steps     sync.WaitGroup

	// writing orders the commits of this deckd. The store's versions guard against any other.
	writing  sync.Mutex
	stamped  time.Time       // of the last event
	clearing map[string]bool // the tasks whose folders are being removed

	mu       sync.RWMutex
	life     context.Context // of Serve; nil while it does not run
	schedule deck.Schedule
	live     map[string]*home // by task
	seated   map[string]*home // by the session of its worker or reviewer
	news     chan struct{}    // closed at the next commit
}

// Open loads the tasks that are under way. Their steps start with Serve.
func Open(ctx context.Context, options Options) (*Tasks, error) {
	t := &Tasks{
		Options: options, schedule: defaultSchedule, wake: make(chan struct{}, 1),
		live: map[string]*home{}, seated: map[string]*home{}, news: make(chan struct{}), clearing: map[string]bool{},
	}
	if err := t.Store.Schedule(ctx, &t.schedule); err != nil {
		return nil, err
	}
	t.verifying.resize(t.schedule.VerifyConcurrency)
	records, err := t.Store.LiveTasks(ctx)
	for i := range records {
		t.track(&records[i])
	}
	return t, err
}

// Observe adds an observer. It comes before Serve.
func (t *Tasks) Observe(observer Observer) { t.observers = append(t.observers, observer) }

// Serve gives the actors their lifetime. A step that it ends is left as it is for the next start.
func (t *Tasks) Serve(ctx context.Context) error {
	t.mu.Lock()
	t.life = ctx
	for _, h := range t.live {
		t.rouse(h)
	}
	t.mu.Unlock()
	<-ctx.Done()
	t.mu.Lock()
	t.life = nil
	t.mu.Unlock()
	t.steps.Wait()
	return nil
}

// Duty says what a session is needed for at present.
func (t *Tasks) Duty(session string) deck.Duty {
	t.mu.RLock()
	h := t.seated[session]
	var now brief
	if h != nil {
		now = h.brief
	}
	t.mu.RUnlock()
	switch {
	case h == nil:
		return deck.Duty{}
	case session == now.reviewer:
		return deck.Duty{Role: deck.AsReviewer, Task: h.id, Access: deck.ReadAccess}
	}
	return deck.Duty{Role: deck.AsWorker, Task: h.id, Access: now.access}
}

// Stir takes the news that a session may have changed. It never blocks.
func (t *Tasks) Stir(place deck.Placement) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	h := t.seated[place.Session]
	if h == nil {
		return
	}
	deck.Signal(h.stirred)
	if t.life != nil && place.State == deck.Working && place.Session == h.worker && h.yields && h.rejoining.CompareAndSwap(false, true) {
		life, seq := t.life, h.seq
		t.steps.Go(func() {
			defer h.rejoining.Store(false)
			t.rejoin(life, h.id, seq)
		})
	}
}

// rejoin takes a task back to work, because somebody has given its worker another turn.
func (t *Tasks) rejoin(ctx context.Context, id string, seq int) {
	_, err := t.change(ctx, id, func(d *draft) error {
		if d.Seq < seq || !d.yields() {
			return errUnchanged
		}
		if d.Status == deck.TaskBlocked {
			d.forgive()
		}
		d.Worker.Owed, d.Worker.Message = false, ""
		d.enter(deck.TaskInProgress, deck.StepWork)
		d.log("task.continued", "its worker was given another turn")
		return nil
	})
	if err != nil && ctx.Err() == nil {
		t.Log.Warn("could not take a task back to work", "task", id, "error", err)
	}
}

// yields reports whether a turn of its worker would be none of deckd's asking.
func (r *Record) yields() bool {
	return r.employs() && r.Status != deck.TaskClaimed && r.Step != deck.StepWork && r.Step != deck.StepPrepare
}
