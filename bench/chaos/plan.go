//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"time"
)

// roundSize is how many faults come between two checks of every part.
const roundSize = 100

// kind is a way to hurt deckd. strike returns once the fault is over, unless that lingers.
type kind struct {
	name   string
	weight int
	// restarts marks one that brings a new deckd.
	restarts bool
	strike   func(*rig, *rand.Rand) error
}

var kinds = []kind{
	{"kill deckd", 90, true, (*rig).killDeckd},
	{"kill deckd as it starts", 20, true, (*rig).killStarting},
	{"kill an agent", 120, false, (*rig).killAgent},
	{"kill a task's worker", 25, false, (*rig).killWorker},
	{"kill tmux", 40, false, (*rig).killTmux},
	{"kill the hub", 25, false, (*rig).killHub},
	{"panic in a session", 70, false, springing("session")},
	{"panic on every try of an event", 30, false, (*rig).poison},
	{"panic in a device's driver", 15, false, lingering("device")},
	{"panic in a device's actor", 25, false, (*rig).panicInDevice},
	{"panic in a judge's call", 25, false, lingering("judge")},
	{"panic in a judge's actor", 25, false, lingering("actor-judge")},
	{"panic in a task's step", 25, false, lingering("task")},
	{"panic in a task's actor", 25, false, lingering("actor-task")},
	{"panic in a service", 80, false, (*rig).panicInService},
	{"hang the judge", 25, false, (*rig).hangJudge},
	{"hang the board's link", 25, false, (*rig).hangBoard},
	{"unplug the board", 15, false, (*rig).unplugBoard},
	{"hang the hub's link", 38, false, (*rig).hangRelay},
	{"fill the disk", 25, false, (*rig).fillDisk},
	{"kill deckd on a full disk", 10, true, (*rig).killOnFullDisk},
	{"lock the store", 40, false, (*rig).lockStore},
	{"damage the store", 12, true, (*rig).damageStore},
	{"slow clients", 60, false, (*rig).slowClients},
	{"jump the clock", 60, false, (*rig).jumpClock},
	{"sleep and wake", 50, false, (*rig).sleepAndWake},
}

// fault is a kind with a seed for its details.
type fault struct {
	*kind
	seed uint64
}

// draw makes a plan that has each kind once, as far as count allows, and the rest by weight.
func draw(seed uint64, count int, only string) ([]fault, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, err
	}
	dice := rand.New(rand.NewPCG(seed, 0))
	var plan []fault
	var urn []*kind
	for i := range kinds {
		if k := &kinds[i]; pattern.MatchString(k.name) {
			plan, urn = append(plan, fault{k, dice.Uint64()}), append(urn, slices.Repeat([]*kind{k}, k.weight)...)
		}
	}
	if len(plan) == 0 || count < 1 {
		return nil, fmt.Errorf("there is nothing to draw: %d faults that match %q", count, only)
	}
	for len(plan) < count {
		plan = append(plan, fault{urn[dice.IntN(len(urn))], dice.Uint64()})
	}
	dice.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	plan = plan[:count]
	// A restart would hide a part that has not recovered, so the later half of a round has none.
	for round := range slices.Chunk(plan, roundSize) {
		place := map[fault]float64{}
		for _, f := range round {
			if place[f] = dice.Float64(); f.restarts {
				place[f] /= 2
			}
		}
		slices.SortFunc(round, func(a, b fault) int { return cmp.Compare(place[a], place[b]) })
	}
	return plan, nil
}

// endure strikes with each fault in turn, and stops at the first broken promise.
func (r *rig) endure(plan []fault) error {
	began, took := time.Now(), map[*kind][]time.Duration{}
	for i, f := range plan {
		struck := time.Now()
		err := f.strike(r, rand.New(rand.NewPCG(f.seed, 0)))
		if err == nil {
			err = r.serving()
		}
		took[f.kind] = append(took[f.kind], time.Since(struck))
		if err == nil && (i+1)%roundSize == 0 {
			err = r.recovered()
			fmt.Fprintf(r.out, "%d faults in %s\n", i+1, time.Since(began).Round(time.Second))
		}
		if err = cmp.Or(r.ctx.Err(), err); err != nil {
			var last []string
			for _, earlier := range plan[max(0, i-8):i] {
				last = append(last, earlier.name)
			}
			return fmt.Errorf("fault %d of seed %d, %q, after %q: %w", i+1, r.seed, f.name, last, err)
		}
	}
	fmt.Fprintf(r.out, "%-32s %5s  %s\n", "Fault", "Count", "From the strike until an event is streamed: median, most")
	for i := range kinds {
		if times := slices.Sorted(slices.Values(took[&kinds[i]])); len(times) > 0 {
			fmt.Fprintf(r.out, "%-32s %5d  %8s %8s\n", kinds[i].name, len(times), times[len(times)/2].Round(time.Millisecond), times[len(times)-1].Round(time.Millisecond))
		}
	}
	if err := r.finish(); err != nil {
		return err
	}
	fmt.Fprintf(r.out, "%d faults of seed %d in %s: every check holds\n", len(plan), r.seed, time.Since(began).Round(time.Second))
	return nil
}

// upTo draws a duration.
func upTo(dice *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(most)))
}

// linger runs a fault beside the next ones, and after any earlier one that hits the same part.
func (r *rig) linger(part string, rest func() error) error {
	turn, _ := r.turns.LoadOrStore(part, new(sync.Mutex))
	r.lingering.Go(func() {
		turn.(*sync.Mutex).Lock()
		defer turn.(*sync.Mutex).Unlock()
		if err := rest(); err != nil && r.ctx.Err() == nil {
			r.ledger.blame(errStuck, "%v", err)
		}
	})
	return nil
}

// outlast keeps a fault up for a moment, or one time in three until a hook has begun and ended under it.
func (r *rig) outlast(dice *rand.Rand) error {
	if lasts := upTo(dice, 150*time.Millisecond); dice.IntN(3) > 0 && !r.brief {
		sleep(r.ctx, lasts)
		return nil
	}
	return r.awaitHook()
}

func (r *rig) awaitHook() error {
	began := time.Now()
	return r.await(func() error {
		r.ledger.mu.Lock()
		defer r.ledger.mu.Unlock()
		if !r.ledger.lastHook.After(began) {
			return fmt.Errorf("%w: no hook ends meanwhile", errBlocked)
		}
		return nil
	})
}
