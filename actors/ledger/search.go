package ledger

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/ledger/words"
)

// minIDPrefix keeps short words from finding the ids that happen to start with them.
const minIDPrefix = 4

// Search asks for conversations; see ops.HistoryQuery.
type Search struct {
	Words, Agent, Project string
	Offset, Limit         int
	// Among, if it is set, holds the ids to look at. Such a search takes the index as it is, and waits for nothing.
	Among []string
	// Titles are searched too. They are, by id, those that no agent's record holds.
	Titles map[string]string
}

// candidate is a conversation that the index offers. Each mask has a bit for each word of the query.
type candidate struct {
	labelled, possible uint64
	offers             []offered // a passage has one for each word that it may hold
}

type offered struct {
	Passage
	word uint64
}

// Search waits until all that the agents have written is indexed, and finds the most recent conversations that hold every word.
func (l *Ledger) Search(ctx context.Context, search Search) ([]deck.Hit, error) {
	if len(search.Words) > deck.MaxQueryBytes {
		return nil, deck.Errorf(deck.TooLarge, "the query is over %d bytes", deck.MaxQueryBytes)
	}
	query := words.Parse(storable(search.Words, 4*deck.MaxQueryBytes))
	if slices.ContainsFunc(query, func(word words.Word) bool { return word.Searchable() }) {
		query = slices.DeleteFunc(query, func(word words.Word) bool { return !word.Searchable() })
	}
	if len(query) > deck.MaxQueryWords {
		return nil, deck.Errorf(deck.TooLarge, "the query has over %d words", deck.MaxQueryWords)
	}
	agent, project, err := l.narrow(search.Agent, search.Project)
	var among []Key
	if search.Among != nil {
		among = conversationKeys(search.Among)
	} else if err == nil {
		err = l.catchUp(ctx, l.text)
	}
	if err != nil {
		return nil, err
	}
	filter, hits := Filter{Agent: agent, Project: project}, []deck.Hit{}
	if len(query) == 0 {
		recent, err := l.Store.Recent(ctx, filter, among, search.Offset, search.Limit)
		for i := range recent {
			hits = append(hits, deck.Hit{Conversation: recent[i].view()})
		}
		return hits, err
	}

	candidates, err := l.candidates(ctx, query, search.Titles)
	if search.Among == nil {
		among = slices.Collect(maps.Keys(candidates))
	}
	among = slices.DeleteFunc(among, func(key Key) bool { return candidates[key] == nil })
	for offset, size, skip := 0, search.Limit, search.Offset; err == nil && offset < len(among); offset, size = offset+size, 2*size {
		var recent []Conversation
		recent, err = l.Store.Recent(ctx, filter, among, offset, size)
		for i := 0; err == nil && i < len(recent); i++ {
			var hit *deck.Hit
			if hit, err = l.confirm(ctx, &recent[i], candidates[recent[i].Key], query); hit == nil {
				continue
			}
			if skip--; skip < 0 {
				hits = append(hits, *hit)
			}
			if len(hits) == search.Limit {
				return hits, err
			}
		}
	}
	return hits, err
}

func (l *Ledger) candidates(ctx context.Context, query []words.Word, titles map[string]string) (map[Key]*candidate, error) {
	candidates, folded := map[Key]*candidate{}, make(map[string]string, len(titles))
	for id, title := range titles {
		folded[id] = words.Fold(title)
	}
	for i, word := range query {
		bit := uint64(1) << i
		offer := func(key Key) *candidate {
			c := candidates[key]
			if c == nil {
				c = new(candidate)
				candidates[key] = c
			}
			c.possible |= bit
			return c
		}
		name, idPrefix := word.Bare(), ""
		if len(name) >= minIDPrefix {
			idPrefix = name
		}
		part := cmp.Or(words.Fold(name), name)
		labelled, err := l.Store.Labelled(ctx, part, idPrefix)
		for id, title := range folded {
			if strings.Contains(title, part) {
				labelled = append(labelled, conversationKey(id))
			}
		}
		for _, key := range append(labelled, conversationKey(name)) {
			offer(key).labelled |= bit
		}
		var passages []Passage
		if err == nil && word.Searchable() {
			passages, err = l.Store.Passages(ctx, word)
		}
		if err != nil {
			return nil, err
		}
		for _, passage := range passages {
			c := offer(passage.Conversation)
			c.offers = append(c.offers, offered{passage, bit})
		}
		maps.DeleteFunc(candidates, func(_ Key, c *candidate) bool { return c.possible != bit<<1-1 })
	}
	return candidates, nil
}

// confirm reads a candidate's passages, since the index knows only which terms each holds. It returns nil if a word is missing.
func (l *Ledger) confirm(ctx context.Context, conversation *Conversation, c *candidate, query []words.Word) (*deck.Hit, error) {
	var found uint64
	var best words.Match
	var from Entry
	passages := map[Passage]uint64{}
	for _, offer := range c.offers {
		passages[offer.Passage] |= offer.word
	}
	for _, passage := range slices.SortedFunc(maps.Keys(passages), func(a, b Passage) int {
		return cmp.Or(bits.OnesCount64(passages[b])-bits.OnesCount64(passages[a]), cmp.Compare(a.First, b.First))
	}) {
		possible := passages[passage]
		if found != 0 && possible&^(found|c.labelled) == 0 {
			continue
		}
		err := l.Store.Said(ctx, passage, func(e Entry) bool {
			match := words.Find(e.Text, query)
			if found |= match.Found; bits.OnesCount64(match.Found) > bits.OnesCount64(best.Found) {
				best, from = match, e
			}
			return possible&^best.Found != 0
		})
		if err != nil {
			return nil, err
		}
	}
	hit := &deck.Hit{Conversation: conversation.view()}
	switch {
	case found|c.labelled != c.possible:
		return nil, nil
	case found == 0:
		return hit, nil
	}
	var err error
	hit.Snippet, hit.Matches = best.Snippet()
	hit.Role = from.Role
	hit.Entry, err = l.Store.Position(ctx, from)
	return hit, err
}
