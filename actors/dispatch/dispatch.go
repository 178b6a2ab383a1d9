// Package dispatch chooses the machine for a task. The task then lives wholly there.
package dispatch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

// patience is how long a machine has to say whether it would take a task.
const patience = 3 * time.Second

// Placement is where a task goes.
type Placement struct {
	Machine string // its id
	Repo    string
}

// Store remembers where the task of each key was sent.
type Store interface {
	// Placement is zero for a key that has none.
	Placement(ctx context.Context, key string) (Placement, error)
	// Place returns the placement that the key had first.
	Place(ctx context.Context, key string, placement Placement) (Placement, error)
}

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	Store  Store
	Clones Clones

	mu sync.Mutex
	// sent and settled count tasks by machine, since an offer cannot know of those that are on their way.
	sent, settled map[string]int
}

// Order asks for a task on one of some machines.
type Order struct {
	// Key is the same for the repeats of one order, or empty.
	Key      string
	Machines []deck.Machine
	// Named means that a person has chosen the one machine, so the task may wait there for room.
	Named bool
	Ask   func(context.Context, deck.Machine) (deck.TaskOffer, error)
	Add   func(ctx context.Context, to deck.Machine, repo string) (deck.TaskDetail, error)
}

// Dispatch stores its choice before it sends the task, so that a repeat goes the same way even if the first try was never answered.
func (d *Dispatcher) Dispatch(ctx context.Context, order Order) (task deck.TaskDetail, err error) {
	var placement Placement
	if order.Key != "" {
		if placement, err = d.Store.Placement(ctx, order.Key); err != nil {
			return task, err
		}
	}
	if placement.Machine == "" {
		if placement, err = d.choose(ctx, order); err != nil {
			return task, err
		}
		defer d.settle(placement.Machine)
		if order.Key != "" {
			if placement, err = d.Store.Place(ctx, order.Key, placement); err != nil {
				return task, err
			}
		}
	}
	i := slices.IndexFunc(order.Machines, func(m deck.Machine) bool { return m.ID == placement.Machine })
	if i < 0 {
		return task, deck.Errorf(deck.Conflict, "a task with this idempotency key has gone to another machine")
	}
	return order.Add(ctx, order.Machines[i], placement.Repo)
}

type bid struct {
	deck.TaskOffer
	machine string
}

func (d *Dispatcher) choose(ctx context.Context, order Order) (Placement, error) {
	d.mu.Lock()
	if d.sent == nil {
		d.sent, d.settled = map[string]int{}, map[string]int{}
	}
	counted := maps.Clone(d.settled)
	d.mu.Unlock()

	if !order.Named { // One that is slow must not hold up the others.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	offers, failures := Gather(ctx, order.Machines, order.Ask)
	var bids []bid
	var reasons []string
	for i, m := range order.Machines {
		switch {
		case failures[i] != nil && order.Named:
			return Placement{}, deck.Errorf(deck.CodeOf(failures[i]), "%s: %v", m.Name, failures[i])
		case failures[i] != nil:
			reasons = append(reasons, m.Name+": "+deck.Line(failures[i].Error(), 2*deck.SummaryLimit))
		case offers[i].Holding != "" && !order.Named:
			reasons = append(reasons, m.Name+": "+deck.Line(offers[i].Holding, deck.SummaryLimit))
		default:
			bids = append(bids, bid{offers[i], m.ID})
		}
	}
	if len(bids) == 0 {
		return Placement{}, deck.Errorf(deck.Conflict, "no machine can take the task now\n%s", strings.Join(reasons, "\n"))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	load := func(b bid) float64 {
		return float64(b.Busy+d.sent[b.machine]-counted[b.machine]) / float64(max(b.Places, 1))
	}
	best := slices.MinFunc(bids, func(a, b bid) int { return cmp.Or(cmp.Compare(load(a), load(b)), b.Places-a.Places) })
	d.sent[best.machine]++
	return Placement{best.machine, best.Repo}, nil
}

func (d *Dispatcher) settle(machine string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.settled[machine]++
}

// Gather asks machines all at once.
func Gather[T any](ctx context.Context, machines []deck.Machine, ask func(context.Context, deck.Machine) (T, error)) ([]T, []error) {
	replies, failures := make([]T, len(machines)), make([]error, len(machines))
	var asking sync.WaitGroup
	for i, m := range machines {
		asking.Go(func() { replies[i], failures[i] = ask(ctx, m) })
	}
	asking.Wait()
	return replies, failures
}
