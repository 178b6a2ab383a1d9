package terminal

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
)

// restoresAtOnce keeps a fleet from starting all together on a machine that has just booted.
const restoresAtOnce = 4

var restoreFailed = deck.Problem{
	Code: "restore_failed", Warning: true,
	Message: "a lost agent could not be brought back at the start",
	Fix:     "run `deckctl restore` to see why",
}

// Restore brings back the lost terminals, each on its own latest conversation. Calls that overlap share them out.
func (t *Terminals) Restore(ctx context.Context, order Order) ([]deck.Restored, error) {
	return t.restore(ctx, order, func(*Record) bool { return true })
}

// restoreAtStart leaves out the agents that failed by themselves, which would only fail again.
func (t *Terminals) restoreAtStart(ctx context.Context) {
	restored, err := t.restore(ctx, Order{Env: t.Env}, func(r *Record) bool { return r.HostLost })
	for _, outcome := range restored {
		if outcome.Error != "" {
			err = errors.Join(err, errors.New(outcome.Error))
		}
	}
	if err != nil && ctx.Err() == nil {
		t.Problems.Report(restoreFailed, "error", err)
	}
}

func (t *Terminals) restore(ctx context.Context, order Order, wanted func(*Record) bool) ([]deck.Restored, error) {
	if err := t.lock(ctx); err != nil {
		return nil, err
	}
	_, err := t.settle(ctx)
	var lost []*Record
	for _, r := range t.sorted() {
		if err == nil && r.Lost != "" && !t.busy[r.ID] && wanted(r) {
			t.busy[r.ID], lost = true, append(lost, r)
		}
	}
	t.mu.Unlock()
	t.Problems.Clear(restoreFailed)

	restored := make([]deck.Restored, len(lost))
	var starts errgroup.Group
	starts.SetLimit(restoresAtOnce)
	for i, r := range lost {
		starts.Go(func() error {
			defer t.Problems.Contain("restoring a terminal")
			restored[i].Terminal = r.Terminal
			if session, err := t.relaunch(ctx, r, order); err != nil {
				restored[i].Error = err.Error()
			} else {
				restored[i].Session, restored[i].Lost = session.ID, ""
			}
			return nil
		})
	}
	_ = starts.Wait() // Each has its own outcome.
	return restored, err
}

// relaunch starts a terminal that the caller has marked busy.
func (t *Terminals) relaunch(ctx context.Context, lost *Record, order Order) (deck.SessionDetail, error) {
	defer t.release(lost.ID)
	t.mu.Lock()
	r := *lost
	t.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return deck.SessionDetail{}, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	r.Dir, r.Env, r.Title = cmp.Or(order.Dir, r.Dir), refresh(r.Env, order.Env), cmp.Or(deck.Line(order.Title, deck.NameLimit), r.Title)
	if len(order.Args) > 0 {
		r.Args = order.Args
	}
	order.Agent, order.Dir = r.Agent, r.Dir
	if err := cmp.Or(order.check(t.Launchers), t.Host.Check()); err != nil {
		return deck.SessionDetail{}, err
	}
	spec, err := t.prepare(ctx, &r, order.Size, len(order.Args) == 0)
	if err != nil {
		return deck.SessionDetail{}, err
	}
	return t.launch(ctx, &r, spec)
}
