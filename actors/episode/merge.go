package episode

import (
	"bytes"
	"encoding/json"
	"slices"

	"deckd/actors/deck"
)

// merge returns a session's episodes after a reading, oldest first, and the ids that are gone. It changes the fresh ones only.
// A stored episode gives way to one that holds as much of its time, which takes its verdicts; else it stays.
func merge(stored []Record, fresh []*Record, anew string) (all []*Record, gone []string) {
	taken := make([]bool, len(stored))
	for _, r := range fresh {
		var parts []int
		for i := range stored {
			if stored[i].ID == r.ID || stored[i].overlaps(r) {
				parts = append(parts, i)
			}
		}
		if slices.ContainsFunc(parts, func(i int) bool { return stored[i].exceeds(r) }) {
			continue
		}
		// The namesake goes first, so that its label prevails.
		if own := slices.IndexFunc(parts, func(i int) bool { return stored[i].ID == r.ID }); own > 0 {
			parts[0], parts[own] = parts[own], parts[0]
		}
		for _, i := range parts {
			if old := &stored[i]; !taken[i] {
				r.inherit(&old.Verdicts)
				if taken[i] = true; old.ID == r.ID {
					r.keep(old, r.ID != anew)
				} else if !slices.ContainsFunc(fresh, func(other *Record) bool { return other.ID == old.ID }) {
					gone = append(gone, old.ID)
				}
			}
		}
		all = append(all, r)
	}
	for i := range stored {
		if !taken[i] {
			all = append(all, new(stored[i]))
		}
	}
	slices.SortStableFunc(all, func(a, b *Record) int { return a.StartedAt.Compare(b.StartedAt) })
	return all, gone
}

// overlaps allows for the clocks of events and transcripts, between an episode of each.
func (r *Record) overlaps(other *Record) bool {
	if r.Sparse != other.Sparse {
		return !r.StartedAt.After(other.EndedAt.Add(lag)) && !other.StartedAt.After(r.EndedAt.Add(lag))
	}
	return r.StartedAt.Before(other.EndedAt) && other.StartedAt.Before(r.EndedAt)
}

// exceeds reports whether a stored episode has more than a new reading of the same time.
func (r *Record) exceeds(fresh *Record) bool {
	switch {
	case r.Sparse != fresh.Sparse:
		return fresh.Sparse
	case fresh.EndedAt.After(r.EndedAt):
		return false
	}
	return fresh.Expired || fresh.Turns < r.Turns || fresh.Calls < r.Calls || fresh.EndedAt.Before(r.EndedAt)
}

// keep takes from the same episode's last reading what a new one cannot know.
func (r *Record) keep(old *Record, fate bool) {
	if fate && r.Digest == old.Digest && r.Version == old.Version && r.Declined == old.Declined {
		r.Clues, r.EvidenceScore, r.Following, r.Reading = old.Clues, old.EvidenceScore, old.Following, nil
	}
	// A session that is resumed no longer says how it ended.
	if (old.Boundary == deck.AtSessionEnd || old.Boundary == deck.AtClear) && r.EndedAt.Equal(old.EndedAt) && r.Task == "" {
		r.Boundary = old.Boundary
	}
	if old.Model != "" {
		r.Model = old.Model
	}
}

// closeKept ends the episodes that were open, and that the reading could not replace.
func closeKept(all, fresh []*Record, s *source) {
	for i, r := range all {
		switch {
		case r.Boundary != deck.StillOpen || slices.Contains(fresh, r):
		case i < len(all)-1 && r.Task == "":
			r.Boundary = deck.AtIdleGap
		default:
			r.Boundary = s.boundary(r.EndedAt, r.Task != "" && s.duty.work != nil)
		}
	}
}

// same reports whether a record is stored as it is, apart from a reading that shows nothing new.
func (r *Record) same(stored *Record) bool {
	now, _ := json.Marshal(r) // A failure shows when it is saved.
	was, _ := json.Marshal(stored)
	return bytes.Equal(now, was)
}
