package memory

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"deckd/actors/deck"
)

// Filter chooses memories.
type Filter struct {
	Tags []string
	// Repo leaves out those of other repositories.
	Repo  string
	Limit int
}

// hit is a memory that has some of the terms that were asked for.
type hit struct {
	id    int
	score float64
	// shared counts those terms as words: a tag twice, and a term of very many memories half.
	shared float64
}

// ranking scores the memories that a filter lets through.
type ranking struct {
	total int
	hits  map[int]*hit
}

// among starts a ranking of the memories that have all the tags and are of one of the repositories. No repositories mean any.
func (m *Memories) among(ctx context.Context, tags []string, repos ...string) (ranking, error) {
	terms := []string{everyMemory}
	for _, tag := range tags {
		terms = append(terms, tagTerm(tag))
	}
	needed := len(terms) + min(len(repos), 1)
	for _, repo := range slices.Compact(repos) {
		terms = append(terms, repoTerm(repo))
	}
	lists, err := m.Store.Postings(ctx, terms)
	r := ranking{total: len(lists[everyMemory]), hits: map[int]*hit{}}
	met := make(map[int]int, r.total)
	for _, list := range lists {
		for _, posting := range list {
			if met[posting.Memory]++; met[posting.Memory] == needed {
				r.hits[posting.Memory] = &hit{id: posting.Memory}
			}
		}
	}
	return r, err
}

func (m *Memories) filtered(ctx context.Context, filter Filter) (ranking, error) {
	tags, err := cleanTags(filter.Tags)
	switch {
	case err != nil:
		return ranking{}, err
	case filter.Repo == "":
		return m.among(ctx, tags)
	}
	return m.among(ctx, tags, filter.Repo, "")
}

// count credits the memories that have a term, which is that share of a word. A rare term counts for more.
func (r ranking) count(list []Posting, share float64) {
	// A few memories may well all be on one subject, so a term is not common before fifty have it.
	const commonShare, unseen = 0.05, 1000
	rarity := math.Log(1 + (float64(r.total-len(list))+0.5)/(float64(len(list))+0.5))
	shared := share
	if float64(len(list)) > commonShare*float64(r.total+unseen) {
		shared /= 2
	}
	for _, posting := range list {
		if h := r.hits[posting.Memory]; h != nil {
			h.score, h.shared = h.score+share*rarity*float64(posting.Weight), h.shared+shared
			if posting.Weight == tagWeight {
				h.shared += shared
			}
		}
	}
}

func (m *Memories) countTopics(ctx context.Context, r ranking, asked topics) error {
	if len(r.hits) == 0 {
		return nil
	}
	stems := asked.stems()
	lists, err := m.Store.Postings(ctx, stems)
	for _, term := range stems {
		r.count(lists[term], asked[term])
	}
	return err
}

// best returns the numbers of the highest scores among those that are kept, and of equal ones the newest.
func (r ranking) best(limit int, keep func(*hit) bool) []int {
	var hits []*hit
	for _, h := range r.hits {
		if keep(h) {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, func(a, b *hit) int { return cmp.Or(cmp.Compare(b.score, a.score), b.id-a.id) })
	ids := make([]int, min(limit, len(hits)))
	for i := range ids {
		ids[i] = hits[i].id
	}
	return ids
}

func scored(h *hit) bool { return h.score > 0 }

func (r ranking) hit(memory deck.Memory) *hit {
	id, _ := strconv.Atoi(memory.ID) // The store has numbered it.
	return r.hits[id]
}
