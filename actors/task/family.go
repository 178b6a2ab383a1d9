package task

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// gather keeps a portfolio or a race in step with its children, until they have all come to rest.
func (s *step) gather() error {
	for {
		if err := s.tally(); err != nil || s.task.Seq != s.seq {
			return err
		}
		if err := s.pause(time.Time{}); err != nil {
			return err
		}
	}
}

func (s *step) tally() (err error) {
	// The children are read under the lock, since one may be added or resumed at any time.
	s.task, err = s.change(s.ctx, s.id, func(d *draft) error {
		children, err := s.Store.Tasks(s.ctx, Filter{Parent: s.id})
		over := func(child deck.Task) bool {
			return child.Step == deck.NoStep && (child.Status.Finished() || child.Racing && child.Status == deck.TaskBlocked)
		}
		switch {
		case err != nil:
			return err
		case d.Seq != s.seq:
			return errOvertaken
		case !slices.ContainsFunc(children, func(child deck.Task) bool { return !over(child) }):
			d.conclude(children)
		case d.Status == deck.TaskQueued && slices.ContainsFunc(children, func(child deck.Task) bool { return child.Status != deck.TaskQueued }):
			d.Status, d.StartedAt = deck.TaskInProgress, d.now
		default:
			return errUnchanged
		}
		return nil
	})
	return err
}

// withParents adds the parents that a change of status reopens, so that no crash leaves one concluded over a child that has moved.
func (t *Tasks) withParents(ctx context.Context, drafts []*draft) ([]*draft, error) {
	for i := 0; i < len(drafts); i++ {
		child := drafts[i]
		if child.Parent == "" || child.Status == child.was || child.Status == deck.TaskCancelled ||
			slices.ContainsFunc(drafts, func(d *draft) bool { return d.ID == child.Parent }) {
			continue
		}
		record, err := t.Store.Task(ctx, child.Parent)
		if err != nil {
			return nil, err
		}
		// A race stays won while its winner is published.
		if record.Step == deck.StepGather || record.Winner == child.ID && child.PR {
			continue
		}
		d := t.draft(record)
		d.enter(deck.TaskInProgress, deck.StepGather)
		d.Winner, d.Branch, d.Worktree, d.Session = "", "", "", ""
		d.forgetEvidence()
		drafts = append(drafts, d)
	}
	return drafts, nil
}

func (d *draft) conclude(children []deck.Task) {
	d.CostUSD = nil
	count := map[deck.TaskStatus]int{}
	for _, child := range children {
		if count[child.Status]++; child.CostUSD != nil {
			d.CostUSD = new(*cmp.Or(d.CostUSD, new(0.0)) + *child.CostUSD)
		}
	}
	switch {
	case count[deck.TaskCancelled] == len(children):
		d.rest(deck.TaskCancelled)
		d.log("task.cancelled", "all its children were")
	case count[deck.TaskDone] == 0 || len(d.Race) == 0 && count[deck.TaskFailed] > 0:
		d.halt(deck.CauseChildren, fmt.Sprintf("%d of its %d children are done", count[deck.TaskDone], len(children)))
	case len(d.Race) == 0:
		d.rest(deck.TaskDone)
		d.log("task.done", "%d children are done", count[deck.TaskDone])
	default:
		winner := ranked(children)[0]
		d.rest(deck.TaskDone)
		d.Winner, d.Branch, d.Worktree, d.Session, d.Commit = winner.ID, winner.Branch, winner.Worktree, winner.Session, winner.Commit
		d.Verified, d.Approved = winner.Verified, winner.Approved
		d.need(fmt.Sprintf("done: %s has won with branch %s", winner.Agent, winner.Branch))
		d.log("task.done", "task %s, by %s, has won", winner.ID, winner.Agent)
	}
}

// ranked orders a race's runners by how far they got, then by how often they were sent back, then by cost and time.
func ranked(runners []deck.Task) []deck.Task {
	lack := func(has bool) int {
		if has {
			return 0
		}
		return 1
	}
	// Cost decides only if it is known of all, as unknown is neither cheap nor dear.
	priced := !slices.ContainsFunc(runners, func(t deck.Task) bool { return t.CostUSD == nil })
	marks := func(t deck.Task) []float64 {
		cost, took := 0.0, math.Inf(1)
		if priced {
			cost = *t.CostUSD
		}
		if !t.FinishedAt.IsZero() {
			took = t.FinishedAt.Sub(t.StartedAt).Seconds()
		}
		return []float64{
			float64(lack(t.Status == deck.TaskDone)), float64(lack(t.Commit != "" && t.Approved == t.Commit)), float64(lack(t.Commit != "" && t.Verified == t.Commit)),
			float64(t.Rejections), float64(t.VerifyFailures), cost, took,
		}
	}
	runners = slices.SortedStableFunc(slices.Values(runners), func(a, b deck.Task) int { return slices.Compare(marks(a), marks(b)) })
	for i := range runners {
		runners[i].Rank = i + 1
	}
	return runners
}

// runner reads AGENT or AGENT:MODEL.
func runner(entry string) deck.Casting {
	agent, model, _ := strings.Cut(strings.TrimSpace(entry), ":")
	return deck.Casting{Agent: agent, Model: model}
}
