package memory

import (
	"context"
	"math"

	"deckd/actors/deck"
)

const recalled = 5

// Recall returns the memories that bear on a task, the most relevant first, as its worker is to read them.
func (m *Memories) Recall(ctx context.Context, repo, text string) ([]string, error) {
	r, err := m.among(ctx, nil, repo, "")
	if err != nil || len(r.hits) == 0 {
		return nil, err
	}
	asked := topicsOf(text)
	if err := m.countTopics(ctx, r, asked); err != nil {
		return nil, err
	}
	const reread, leastScore = 50, 1.0 / 3
	size := asked.size()
	found, err := m.Store.Memories(ctx, r.best(reread, func(h *hit) bool { return h.shared >= 1 }))
	var notes []string
	var best float64
	for _, memory := range found {
		h := r.hit(memory)
		if len(notes) == recalled || h.score < leastScore*best {
			break
		}
		if h.shared >= leastShared(size, topicsOf(searchable(memory)).size()) {
			notes, best = append(notes, memory.Text+origin(memory)), max(best, h.score)
		}
	}
	return notes, err
}

// leastShared is how many words a task and a memory of those sizes must share, since a long text has a few in common with anything.
// Three quarters of the memory's are always enough.
func leastShared(task, memory float64) float64 {
	if task <= 2 {
		return 1
	}
	return min(0.75*memory, max(2, math.Log2(task)-3, 0.15*min(task, memory)))
}

// origin tells a worker which notes have no person's word behind them.
func origin(memory deck.Memory) string {
	switch {
	case memory.Task != "":
		return " (from task " + memory.Task + ")"
	case memory.Role != "":
		return " (from the orchestrator)"
	}
	return ""
}
