package judge

import (
	"context"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
)

const maxWaiting = 16

var errStopping = deck.Errorf(deck.Unavailable, "deckd is starting or stopping")

// request is a person's wish to have an episode judged now.
type request struct {
	ctx  context.Context
	id   string
	done chan error
}

type (
	look struct{}
	// over ends a job. The backlog is looked at again at wake, unless that is zero.
	over struct{ wake time.Time }
)

// Serve keeps the actor until ctx ends, and returns once its call is over.
func (j *Judges) Serve(ctx context.Context) error {
	if j.Unfit != nil {
		j.Problems.Report(unfit, "error", j.Unfit)
	}
	j.mu.Lock()
	pid := j.System.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return judgeActor{j} }))
	j.life, j.pid, j.busy, j.timer = ctx, pid, false, time.AfterFunc(0, j.Stir)
	j.mu.Unlock()

	<-ctx.Done()
	j.mu.Lock()
	j.timer.Stop()
	for _, r := range j.waiting {
		r.done <- errStopping
	}
	j.pid, j.waiting = nil, nil
	j.mu.Unlock()
	j.jobs.Wait()
	j.System.Root.Stop(pid)
	return nil
}

// Stir says that the backlog may have grown.
func (j *Judges) Stir() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.due = true; j.pid != nil {
		j.System.Root.Send(j.pid, look{})
	}
}

// Judge has an episode judged next, whether or not it is open or parked. An error means that no judgment was stored.
func (j *Judges) Judge(ctx context.Context, id string) error {
	r := &request{ctx, id, make(chan error, 1)}
	j.mu.Lock()
	switch j.waiting = slices.DeleteFunc(j.waiting, func(r *request) bool { return r.ctx.Err() != nil }); {
	case j.life != nil && j.pid == nil:
		r.done <- errStopping
	case len(j.waiting) >= maxWaiting:
		r.done <- deck.Errorf(deck.TooMany, "%d episodes already wait to be judged now", maxWaiting)
	default:
		j.waiting = append(j.waiting, r)
	}
	j.mu.Unlock()
	j.Stir()
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// judgeActor keeps one job running at a time, a request before the backlog. Its Receive never blocks.
type judgeActor struct{ *Judges }

func (a judgeActor) Receive(ctx actor.Context) {
	ended, isOver := ctx.Message().(over)
	if _, looks := ctx.Message().(look); !looks && !isOver {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pid != ctx.Self() || a.life.Err() != nil {
		return
	}
	if a.busy = a.busy && !isOver; !ended.wake.IsZero() {
		a.timer.Reset(time.Until(ended.wake))
	}
	switch {
	case a.busy:
	case len(a.waiting) > 0:
		r := a.waiting[0]
		a.waiting = a.waiting[1:]
		a.begin(func(life context.Context) time.Time {
			call, cancel := context.WithCancel(r.ctx)
			defer cancel()
			defer context.AfterFunc(life, cancel)()
			r.done <- a.judge(call, r.id)
			return time.Now()
		})
	case a.due:
		a.due = false
		a.begin(a.judgeNext)
	}
}

func (a judgeActor) begin(job func(context.Context) time.Time) {
	life, self := a.life, a.pid
	a.busy = true
	a.jobs.Go(func() {
		ended := over{time.Now().Add(lastPause)}
		defer func() { a.System.Root.Send(self, ended) }()
		defer a.Problems.Contain("the judge")
		ended.wake = job(life)
	})
}
