package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/bench/year"
)

const (
	writeLimit   = 10 * time.Millisecond
	openRequests = 1000
)

func (b *bench) timeWrites(pair [2]*aged) error {
	for _, a := range pair {
		if _, err := b.follow(a.server); err != nil { // deckd holds a request only while somebody looks.
			return err
		}
	}
	removed := map[*aged]int{}
	err := b.compare("Writes", pair, yearLive-1,
		probe{"a hook", writeLimit, clocked(func(a *aged) error { return b.post(a.server, a.live[0].Prompt("Go on")) })},
		probe{"a session's first hook", writeLimit, clocked(func(a *aged) error {
			return b.post(a.server, payload.NewSession(a.Work, a.Home.ClaudeDir).Start())
		})},
		probe{"an answer, until the hook has it", writeLimit, func(a *aged) (time.Duration, error) {
			call := a.live[1].Shell("make")
			if err := b.post(a.server, call.Pre()); err != nil {
				return 0, err
			}
			took, err := year.Approve(b.ctx, a.Client, call)
			return took, errors.Join(err, b.post(a.server, call.Post("done")))
		}},
		probe{"adding a task", answerLimit, clocked(func(a *aged) error {
			_, err := client.Call(b.ctx, a.Client, ops.AddTask, deck.NewTask{Title: "Later", Workspace: deck.InScratch})
			return err
		})},
		probe{"removing a session", answerLimit, clocked(func(a *aged) error {
			removed[a]++
			_, err := client.Call(b.ctx, a.Client, ops.RemoveSession, ops.SessionRef{ID: a.Sessions[len(a.Sessions)-removed[a]].ID})
			return err
		})},
	)
	if err != nil {
		return err
	}
	return b.timePruning(pair)
}

// timePruning times hooks on both stores, while the large one loses the bodies of some more days and shrinks.
func (b *bench) timePruning(pair [2]*aged) error {
	var pruning deck.Pruning
	pruned, began := make(chan error, 1), time.Now()
	go func() {
		var err error
		pruning, err = client.Call(b.ctx, pair[0].Client, ops.Prune, ops.PruneOptions{OlderThan: "28d", Apply: true})
		pruned <- err
	}()
	var times [2]samples
	for first := true; first || len(pruned) == 0; first = false {
		for i, a := range pair {
			sent := time.Now()
			if err := b.post(a.server, a.live[0].Prompt("Go on")); err != nil {
				return err
			}
			times[i] = append(times[i], time.Since(sent))
		}
		time.Sleep(5 * time.Millisecond)
	}
	if err := errors.Join(<-pruned, lab.Unless(pruning.Events > 0, "no event was pruned")); err != nil {
		return err
	}
	b.print("", row{measure: fmt.Sprintf("Pruning %d events", pruning.Events), figure: millis(time.Since(began))})
	b.under("  a hook meanwhile, p99", times[0].percentile(99), 25*time.Millisecond, "a day, not pruning "+millis(times[1].percentile(99)))
	b.under("  the slowest", times[0].percentile(100), 250*time.Millisecond, "a day, not pruning "+millis(times[1].percentile(100)))
	return nil
}

// timeCrowdedInbox opens a request in each of a thousand sessions. The small store keeps its empty inbox, as the baseline.
func (b *bench) timeCrowdedInbox(pair [2]*aged) error {
	ctx, leave := context.WithCancel(b.ctx)
	defer leave()
	a := pair[0]
	for i := range openRequests {
		call := payload.NewSession(a.Sessions[i%yearLive].Dir, a.Home.ClaudeDir).Shell(fmt.Sprint("make release-", i))
		if err := b.post(a.server, call.Pre()); err != nil {
			return err
		}
		go year.Post(ctx, a.Client, call.Ask()) //nolint:errcheck // The count below shows a failure.
	}
	if err := lab.Poll(func() error {
		open, err := client.Call(ctx, a.Client, ops.ListRequests, ops.None{})
		return errors.Join(err, lab.Unless(len(open) == openRequests, "%d requests are open", len(open)))
	}); err != nil {
		return err
	}
	probes := []probe{command("inbox", answerLimit), command("ls", answerLimit), command("digest", wholeLimit)}
	if err := b.compare("With 1,000 open requests", pair, readRounds, probes...); err != nil {
		return err
	}
	return b.comparePages("The page with them", pair, time.Second, "")
}
