package reference

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

const failuresInARow = 3

func (o *options) send(ctx context.Context, plan *deck.ReferencePlan) error {
	if len(plan.Items) == 0 {
		o.noteNothing(plan)
	} else {
		o.Note("Sending %s to %s through %s. Ctrl-C stops it.", deck.Count(len(plan.Items), "episode"), plan.Judge, plan.Agent)
	}
	verdicts, err := o.sendEach(ctx, plan)
	if o.json {
		err = cmp.Or(err, screen.List(o.Out, verdicts))
	}
	judged := 0
	for _, verdict := range verdicts {
		if verdict.Judgment != nil {
			judged++
		}
	}
	if judged > 0 {
		o.Note("Stored %s; `deckctl eval agreement` reports them.", deck.Count(judged, "verdict"))
	}
	if err == nil && judged < len(verdicts) {
		return fmt.Errorf("%d of %s failed", len(verdicts)-judged, deck.Count(len(verdicts), "call"))
	}
	return err
}

// sendEach ends a call by leaving it: deckd then ends the agent, as it does if deckctl is killed.
func (o *options) sendEach(ctx context.Context, plan *deck.ReferencePlan) (verdicts []deck.ReferenceVerdict, err error) {
	ctx, stop := cli.Interruptible(ctx)
	defer stop()
	call, failed := ops.ReferenceCall{Casting: deck.Casting{Agent: o.query.Agent, Model: o.query.Model, Effort: o.query.Effort}, Sample: plan.Sample}, 0
	for _, item := range plan.Items {
		call.Episode, call.Digest = item.Episode, item.Digest
		verdict, err := cli.Call(ctx, o.Env, ops.AskReference, call)
		if err != nil && ctx.Err() != nil {
			return verdicts, errors.New("interrupted; nothing is recorded for episode " + item.Episode)
		} else if err != nil {
			return verdicts, err
		}
		if verdicts, failed = append(verdicts, verdict), failed+1; verdict.Judgment != nil {
			failed = 0
		}
		if err := o.report(plan, &item, &verdict); err != nil {
			return verdicts, err
		}
		if failed == failuresInARow {
			return verdicts, fmt.Errorf("stopped after %d failed calls in a row", failuresInARow)
		}
	}
	return verdicts, nil
}

func (o *options) report(plan *deck.ReferencePlan, item *deck.ReferenceItem, verdict *deck.ReferenceVerdict) error {
	switch {
	case o.json:
	case verdict.Judgment != nil:
		scores := fmt.Sprintf("%s  %s %s  reference %s  ", item.Episode, plan.Local, decimal(item.LocalScore), decimal(verdict.Judgment.Score))
		o.Out.Printf("%s%s\n", scores, o.Out.Fit(item.Title, len(scores)))
	case verdict.Parked:
		o.Out.Printf("%s  %s %s\n", item.Episode, screen.Red.Of("failed, and is parked:"), verdict.Error)
	default:
		o.Out.Printf("%s  %s %s\n", item.Episode, screen.Red.Of("failed:"), verdict.Error)
	}
	return o.Flush()
}
