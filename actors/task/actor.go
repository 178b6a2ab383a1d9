package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
)

const (
	// A step that fails is run again at growing distances, and after maxFailures in a row its task is blocked.
	maxFailures = 3
	firstPause  = 200 * time.Millisecond
	lastPause   = 30 * time.Second
)

var stepPanic = deck.Problem{
	Code: "task_panic", Warning: true,
	Message: "a task's step panicked and was restarted",
	Fix:     "report a bug with the stack from the log",
}

// brief is what memory holds of a live task.
type brief struct {
	seq              int
	step             deck.TaskStep
	worker, reviewer string
	access           deck.Access
	atWork, yields   bool
	// agent is the one whose turn it is, and waitsUntil the reset of that one's limit.
	agent      string
	waitsUntil time.Time
}

// home outlives its actor's restarts. All but its channel and flag is under Tasks.mu.
type home struct {
	id string
	brief
	stirred   chan struct{}
	rejoining atomic.Bool

	pid       *actor.PID // nil while it has no step
	running   int        // the seq of the step that runs
	cancel    context.CancelFunc
	failures  int
	restarts  int
	lastError string
}

// track takes in a record as it is stored.
func (t *Tasks) track(r *Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.news)
	t.news = make(chan struct{})
	if parent := t.live[r.Parent]; parent != nil {
		deck.Signal(parent.stirred)
	}
	h := t.live[r.ID]
	if h == nil && !r.Live() {
		return
	}
	if h == nil {
		h = &home{id: r.ID, stirred: make(chan struct{}, 1)}
		t.live[r.ID] = h
	}
	delete(t.seated, h.worker)
	delete(t.seated, h.reviewer)
	if h.seq != r.Seq {
		h.failures = 0
	}
	h.brief = brief{seq: r.Seq, step: r.Step, reviewer: r.Critic.Session, access: r.Access, atWork: r.atWork(), yields: r.yields()}
	h.agent, h.waitsUntil = cmp.Or(r.Critic.Agent, r.Agent), r.WaitsUntil
	if r.employs() {
		h.worker = r.Worker.Session
	}
	for _, session := range []string{h.worker, h.reviewer} {
		if session != "" {
			t.seated[session] = h
		}
	}
	t.rouse(h)
}

// rouse has the task's actor look at its home. The caller holds mu.
func (t *Tasks) rouse(h *home) {
	if h.pid == nil && h.step != deck.NoStep && t.life != nil {
		h.pid = t.System.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return taskActor{t, h} }))
	}
	if h.pid != nil {
		t.System.Root.Send(h.pid, look{})
	} else if h.step == deck.NoStep && h.worker == "" {
		delete(t.live, h.id)
	}
}

type (
	look     struct{}
	stepOver struct{ err error }
)

// taskActor keeps exactly one step of its task running: the one that was committed last. Its Receive never blocks.
type taskActor struct {
	tasks *Tasks
	*home
}

func (a taskActor) Receive(ctx actor.Context) {
	over, isOver := ctx.Message().(stepOver)
	if _, looks := ctx.Message().(look); !looks && !isOver {
		return
	}
	t := a.tasks
	t.mu.Lock()
	defer t.mu.Unlock()
	if isOver {
		a.cancel()
		if a.cancel = nil; over.err != nil && a.running == a.seq {
			a.failures, a.restarts, a.lastError = a.failures+1, a.restarts+1, deck.Line(over.err.Error(), 4*deck.SummaryLimit)
		}
	}
	switch {
	case a.pid != ctx.Self():
	case a.cancel != nil && a.running != a.seq:
		a.cancel() // The next starts only once this one is over.
	case a.cancel != nil:
	case a.step == deck.NoStep || t.life == nil || t.life.Err() != nil:
		ctx.Stop(a.pid)
		if a.pid = nil; a.step == deck.NoStep {
			t.rouse(a.home)
		}
	default:
		a.begin()
	}
}

func (a taskActor) begin() {
	t, self, failures, lastError := a.tasks, a.pid, a.failures, a.lastError
	s := &step{Tasks: t, id: a.id, seq: a.seq, stirred: a.stirred}
	s.ctx, a.cancel = context.WithCancel(t.life)
	a.running = a.seq
	t.steps.Go(func() {
		err := s.supervised(failures, lastError)
		if s.ctx.Err() != nil || errors.Is(err, errOvertaken) {
			err = nil
		} else if err != nil {
			t.Log.Warn("a task's step failed", "task", s.id, "error", err)
		}
		t.System.Root.Send(self, stepOver{err})
	})
}

func (s *step) supervised(failures int, lastError string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Problems.Report(stepPanic, "task", s.id, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	if failures > 0 {
		if !deck.Sleep(s.ctx, min(firstPause<<min(failures-1, 10), lastPause)) {
			return nil
		}
	}
	if failures >= maxFailures {
		return s.giveUp(lastError)
	}
	return s.run()
}

// Actors lists the tasks that have a step, for the supervision tree.
func (t *Tasks) Actors() (nodes []deck.Node) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, h := range t.live {
		if h.pid != nil {
			nodes = append(nodes, deck.Node{Name: h.id, Kind: "actor", State: "running", Restarts: h.restarts, LastError: h.lastError})
		}
	}
	slices.SortFunc(nodes, func(a, b deck.Node) int { return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) })
	return nodes
}
