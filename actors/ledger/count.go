package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// outranks reports whether this sighting of a response counts in place of another. The order in which they were read plays no part.
func (c *Counted) outranks(other *Counted, conversations map[Key]*Conversation) bool {
	if bigger := cmp.Or(cmp.Compare(c.Sum(), other.Sum()), cmp.Compare(c.OwnCost, other.OwnCost)); bigger != 0 {
		return bigger > 0
	}
	if c.Conversation == other.Conversation {
		return c.At.Before(other.At)
	}
	return conversations[c.Conversation].older(conversations[other.Conversation])
}

// count stores the responses that are news, moves the rollups with them, and returns the sessions whose usage changed.
func (l *Ledger) count(tx Tx, batches []*batch, conversations map[Key]*Conversation) (changed []string, err error) {
	var seen []*Counted
	for _, b := range batches {
		for i := range b.responses {
			seen = append(seen, &b.responses[i])
		}
	}
	// In key order, the store touches each of its pages once.
	slices.SortFunc(seen, func(a, b *Counted) int { return cmp.Compare(a.Key, b.Key) })
	best, keys := seen[:0], make([]Key, 0, len(seen))
	for _, r := range seen {
		if last := len(best) - 1; last < 0 || best[last].Key != r.Key {
			best, keys = append(best, r), append(keys, r.Key)
		} else if r.outranks(best[last], conversations) {
			best[last] = r
		}
	}
	stored, err := tx.Responses(keys)
	if err != nil {
		return nil, err
	}
	holders, err := withHolders(tx, conversations, stored)
	if err != nil {
		return nil, err
	}
	sums := tally{}
	for i := range stored {
		at, _ := slices.BinarySearch(keys, stored[i].Key)
		if best[at].outranks(&stored[i], holders) {
			sums.add(l, &stored[i], -1)
		} else {
			best[at] = nil
		}
	}
	best = slices.DeleteFunc(best, func(r *Counted) bool { return r == nil })
	for _, r := range best {
		sums.add(l, r, 1)
	}
	for cell := range sums {
		changed = append(changed, holders[cell.Conversation].ID)
	}
	slices.Sort(changed)
	if err := tx.SaveResponses(best); err != nil {
		return nil, err
	}
	return slices.Compact(changed), tx.AddRollups(sums.list())
}

// withHolders returns the conversations together with those that hold the stored responses.
func withHolders(tx Tx, conversations map[Key]*Conversation, stored []Counted) (map[Key]*Conversation, error) {
	all := maps.Clone(conversations)
	var missing []Key
	for i := range stored {
		if key := stored[i].Conversation; all[key] == nil {
			all[key], missing = new(Conversation), append(missing, key)
		}
	}
	holders, err := tx.Conversations(missing)
	for _, holder := range holders {
		*all[holder.Key] = holder
	}
	return all, err
}

// tally gathers changes to the rollups.
type tally map[Cell]*Rollup

func (t tally) add(l *Ledger, r *Counted, sign int64) {
	cell := Cell{quarterOf(r.At), r.Model, r.Conversation}
	sum := t[cell]
	if sum == nil {
		sum = &Rollup{Cell: cell}
		t[cell] = sum
	}
	one := Rollup{Tokens: r.Tokens, Responses: 1, Cost: r.OwnCost}
	if one.Cost == 0 {
		if cost, known := l.Prices.Price(&r.Response); known && believable(cost) {
			one.Cost = cost
		} else {
			one.Unpriced = 1
		}
	}
	sum.add(&one, sign)
}

func (t tally) list() []*Rollup {
	return slices.SortedFunc(maps.Values(t), func(a, b *Rollup) int {
		return cmp.Or(cmp.Compare(a.Quarter, b.Quarter), strings.Compare(a.Model, b.Model))
	})
}

func (r *Rollup) add(other *Rollup, sign int64) {
	r.Input += sign * other.Input
	r.Output += sign * other.Output
	r.CacheWrite += sign * other.CacheWrite
	r.CacheRead += sign * other.CacheRead
	r.Responses += sign * other.Responses
	r.Unpriced += sign * other.Unpriced
	r.Cost += deck.Money(sign) * other.Cost
}

// reprice sums all responses again if the prices have changed since the last run.
func (l *Ledger) reprice(ctx context.Context) error {
	const page, maxCells = 4096, 50_000
	return l.Store.Update(ctx, func(tx Tx) error {
		more, err := tx.ResetRollups(l.Prices.Fingerprint())
		sums := tally{}
		for after := int64(0); more && err == nil; {
			responses, failed := tx.ResponsesAfter(after, page)
			for i := range responses {
				sums.add(l, &responses[i], 1)
				after = responses[i].Row
			}
			more, err = len(responses) == page, cmp.Or(failed, ctx.Err())
			if err == nil && (!more || len(sums) >= maxCells) {
				err, sums = tx.AddRollups(sums.list()), tally{}
			}
		}
		return err
	})
}
