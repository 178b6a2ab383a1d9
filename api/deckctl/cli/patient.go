package cli

import (
	"context"
	"errors"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/drivers/service/process"
)

const (
	// startGrace is how long a deckd that was started just before deckctl may take to claim its lock.
	startGrace = 500 * time.Millisecond
	dialEvery  = 2 * time.Millisecond
	// quietFor keeps a quick call to one request, and its terminal free of a flashing bar.
	quietFor  = 300 * time.Millisecond
	drawEvery = 100 * time.Millisecond
	pingEvery = time.Second
)

// callPatiently waits for as long as deckd shows that it is alive and, with a patient operation, for one that is starting.
func callPatiently[In, Out any](ctx context.Context, env *Env, deckd *client.Client, op ops.Op[In, Out], in In) (out Out, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	watcher := time.AfterFunc(min(quietFor, env.Patience), func() {
		defer close(watched)
		cancel(watchIndex(ctx, env, deckd, env.Err.Terminal() && !op.Audited))
	})
	defer func() {
		if cancel(nil); !watcher.Stop() {
			<-watched
		}
	}()
	for began := time.Now(); ; time.Sleep(dialEvery) {
		out, err = client.Call(ctx, deckd, op, in)
		waited := time.Since(began)
		switch {
		case err != nil && ctx.Err() != nil:
			return out, context.Cause(ctx)
		case !op.Patient || !errors.Is(explain(err), ErrNotRunning):
			return out, err
		case waited > min(startGrace, env.Patience) && !starting(env):
			return out, err
		case waited > env.Patience:
			return out, context.DeadlineExceeded
		}
	}
}

func starting(env *Env) bool {
	home, err := env.Paths()
	return err == nil && process.Running(home)
}

// watchIndex follows the scan until ctx ends or deckd misses a deadline. Any other failure will also end the call beside it.
func watchIndex(ctx context.Context, env *Env, deckd *client.Client, draw bool) error {
	pause := pingEvery
	if draw {
		pause = drawEvery
		defer env.Err.ClearProgress()
	}
	for {
		pollCtx, cancel := context.WithTimeout(ctx, env.Patience)
		status, err := client.Call(pollCtx, deckd, ops.Index, ops.IndexQuery{})
		cancel()
		if errors.Is(explain(err), ErrFrozen) {
			return err
		}
		if work, progress := Scanning(status); draw && progress.Running {
			env.Err.Progress(work, progress.Done, progress.Total)
		}
		if !deck.Sleep(ctx, pause) {
			return nil
		}
	}
}

// Scanning names the pass that runs, if one does.
func Scanning(status deck.IndexStatus) (work string, progress deck.Progress) {
	if status.Usage.Running {
		return "Counting usage", status.Usage
	}
	return "Indexing history", status.Text
}
