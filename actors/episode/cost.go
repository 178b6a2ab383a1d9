package episode

import (
	"sort"
	"time"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

// mainShare is the part of an episode's output that makes a model the episode's own.
const mainShare = 2.0 / 3

type bill struct {
	usd      float64
	unpriced bool
	output   map[string]float64 // by model
}

// charge gives a session's episodes, oldest first, their model and cost. Those that share a quarter hour share its sum by
// their time in it, and a sum that lies in none goes to the episode before it.
func charge(all []*Record, usage []ledger.Rollup) {
	bills := make([]bill, len(all))
	for i := range usage {
		sum := &usage[i]
		from, to := sum.Span()
		last := sort.Search(len(all), func(i int) bool { return !all[i].StartedAt.Before(to) }) - 1
		if last < 0 {
			continue
		}
		first, total := last, within(all[last], from, to)
		for ; first > 0 && !all[first-1].EndedAt.Before(from); first-- {
			total += within(all[first-1], from, to)
		}
		for j := first; j <= last; j++ {
			bills[j].add(sum, within(all[j], from, to)/total)
		}
	}
	for i, r := range all {
		b := &bills[i]
		if b.output == nil { // A stored one keeps its cost where the ledger has lost the usage.
			continue
		}
		if r.Model, r.CostUSD = b.model(), nil; !b.unpriced {
			r.CostUSD = new(b.usd)
		}
	}
}

// within is an episode's time in a span, and never zero.
func within(r *Record, from, to time.Time) float64 {
	return float64(max(min(r.EndedAt.UnixMilli(), to.UnixMilli())-max(r.StartedAt.UnixMilli(), from.UnixMilli()), 1))
}

func (b *bill) add(sum *ledger.Rollup, share float64) {
	if b.output == nil {
		b.output = map[string]float64{}
	}
	b.usd, b.unpriced = b.usd+share*sum.Cost.USD(), b.unpriced || sum.Unpriced > 0
	b.output[sum.Model] += share * float64(max(sum.Output, 1))
}

func (b *bill) model() string {
	var total float64
	for _, output := range b.output {
		total += output
	}
	for model, output := range b.output {
		if output >= mainShare*total && model == "unknown" {
			return ""
		} else if output >= mainShare*total {
			return model
		}
	}
	return deck.MixedModels
}
