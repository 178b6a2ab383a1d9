package episode

import (
	"context"
	"maps"
	"slices"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

// Health says for each agent how turns closed, and what was captured and judged. Without a first day it covers the last 30.
func (e *Episodes) Health(ctx context.Context, filter Filter) (health deck.EvalHealth, err error) {
	if filter.Since.IsZero() {
		if filter.Since, err = ledger.Since("30d"); err != nil {
			return health, err
		}
	}
	defer e.work.Add(1)
	agents := map[string]*deck.AgentHealth{}
	err = e.Store.Episodes(ctx, filter, func(r *Record) {
		if agents[r.Agent] == nil {
			agents[r.Agent] = &deck.AgentHealth{Agent: r.Agent, Endings: map[string]int{}, Closed: map[string]int{}, Declined: map[string]int{}}
		}
		r.addTo(agents[r.Agent])
	})
	health = deck.EvalHealth{Since: filter.Since.UTC(), Agents: []deck.AgentHealth{}}
	for _, agent := range slices.Sorted(maps.Keys(agents)) {
		health.Agents = append(health.Agents, *agents[agent])
	}
	return health, err
}

func (r *Record) addTo(h *deck.AgentHealth) {
	h.Turns, h.WithReply = h.Turns+r.Turns, h.WithReply+r.WithReply
	for ending, turns := range r.Endings {
		h.Endings[string(ending)] += turns
	}
	for closer, turns := range r.Closers {
		h.Closed[closer] += turns
	}
	if r.Boundary == deck.StillOpen {
		return
	}
	if h.Episodes++; r.Declined != "" {
		h.Declined[r.Declined]++
	}
	for count, counts := range map[*int]bool{
		&h.WithModel: r.Model != "", &h.WithCost: r.CostUSD != nil, &h.Sparse: r.Sparse,
		&h.WithEvidence: r.EvidenceScore != nil, &h.Judged: r.JudgeScore != nil, &h.Labelled: r.Label != deck.NoLabel,
	} {
		if counts {
			*count++
		}
	}
}
