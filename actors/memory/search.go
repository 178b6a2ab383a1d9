package memory

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/ledger/words"
)

const maxQueryWords = 64

// List returns the latest memories before an id, or at all, oldest first.
func (m *Memories) List(ctx context.Context, filter Filter, before string) ([]deck.Memory, error) {
	bound, err := strconv.Atoi(before)
	if err != nil && before != "" {
		return nil, deck.Errorf(deck.Invalid, "before is the id of a memory")
	}
	r, err := m.filtered(ctx, filter)
	if err != nil {
		return nil, err
	}
	ids := r.best(filter.Limit, func(h *hit) bool { return before == "" || h.id < bound })
	slices.Reverse(ids)
	return m.Store.Memories(ctx, ids)
}

// Search returns the memories that have any of a query's words, the most relevant first.
func (m *Memories) Search(ctx context.Context, filter Filter, query string) ([]deck.Memory, error) {
	typed := words.Parse(query)
	switch {
	case len(typed) == 0:
		return nil, deck.Errorf(deck.Invalid, "give a word to search for")
	case len(typed) > maxQueryWords || len(query) > 2*deck.MaxMemoryBytes:
		return nil, deck.Errorf(deck.TooLarge, "a search takes at most %d words, in %d bytes", maxQueryWords, 2*deck.MaxMemoryBytes)
	}
	r, err := m.filtered(ctx, filter)
	asked := sought(query)
	if err == nil {
		err = cmp.Or(m.countTopics(ctx, r, asked), m.countLonger(ctx, r, asked))
	}
	if err != nil {
		return nil, err
	}
	// Stems take some different words for the same, so the words as they were typed have the last say.
	const reread = 100
	found, err := m.Store.Memories(ctx, r.best(max(filter.Limit, reread), scored))
	scores := map[string]float64{}
	for _, memory := range found {
		exact := bits.OnesCount64(words.Find(searchable(memory), typed).Found)
		scores[memory.ID] = r.hit(memory).score * (1 + 2*float64(exact)/float64(len(typed)))
	}
	slices.SortStableFunc(found, func(a, b deck.Memory) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	return found[:min(len(found), filter.Limit)], err
}

// sought returns a query's topics. Where it has none, and for a character that stands alone, any word is one.
func sought(query string) topics {
	asked := topicsOf(query)
	plain := len(asked) == 0
	for field := range strings.FieldsSeq(query) {
		if plain || len(field) > 2 && utf8.RuneCountInString(field) == 1 {
			for _, word := range split(field) {
				asked[stem(word)] = 1
			}
		}
	}
	return asked
}

// countLonger lets the start of a word find the word, for half the credit.
func (m *Memories) countLonger(ctx context.Context, r ranking, asked topics) error {
	for _, start := range asked.stems() {
		if utf8.RuneCountInString(start) < shortestStem {
			continue
		}
		lists, err := m.Store.PostingsUnder(ctx, start)
		if err != nil {
			return err
		}
		all := slices.Concat(slices.Collect(maps.Values(lists))...)
		slices.SortFunc(all, func(a, b Posting) int { return cmp.Or(a.Memory-b.Memory, b.Weight-a.Weight) })
		r.count(slices.CompactFunc(all, func(a, b Posting) bool { return a.Memory == b.Memory }), asked[start]/2)
	}
	return nil
}

// similar returns the memories that share most of their topics with a new one, among those that a task could get beside it.
func (m *Memories) similar(ctx context.Context, memory deck.Memory) ([]deck.Memory, error) {
	const reread, shown, alike = 20, 5, 0.6
	own := sought(memory.Text)
	r, err := m.filtered(ctx, Filter{Repo: memory.Repo})
	if err == nil {
		err = m.countTopics(ctx, r, own)
	}
	if err != nil {
		return nil, err
	}
	found, err := m.Store.Memories(ctx, r.best(reread, scored))
	found = slices.DeleteFunc(found, func(other deck.Memory) bool {
		theirs, shared := sought(other.Text), 0.0
		for term := range theirs {
			shared += own[term]
		}
		return 2*shared < alike*(own.size()+theirs.size())
	})
	return found[:min(len(found), shown)], err
}
