package grade

import "slices"

// shortest is the least of a text that is worth showing.
const shortest = 80

// fit writes the record in at most room bytes.
func (r *record) fit(room int) string {
	raw := 0
	for _, e := range r.entries {
		raw += len(e.raw) + len(e.heading)
	}
	if raw <= room {
		for i := range r.entries {
			r.entries[i].shown = len(r.quote(&r.entries[i]))
		}
		if whole := r.write(); len(whole) <= room {
			return whole
		}
		for i := range r.entries {
			r.entries[i].shown = 0
		}
	}
	r.condensed = true
	r.condense(room)
	return r.write()
}

// condense shares out the room: to the first request, to the ending, to the gist of each turn, and then to all else, the latest first.
func (r *record) condense(room int) {
	spent, opened := 0, make([]bool, len(r.headings))
	grant := func(e *entry, size, until int) bool {
		more := min(size, len(r.quote(e))) - e.shown
		cost := max(more, 0)
		if e.shown == 0 {
			cost += len(e.heading+"\n\n") + len(stepsGap)
		}
		if !opened[e.turn] {
			cost += len(r.headings[e.turn]) + len(stepsGap) + len(turnsGap) + len("99999999")
		}
		if more > 0 && spent+cost > until {
			return false
		}
		spent, opened[e.turn], e.shown = spent+cost, true, e.shown+max(more, 0)
		return true
	}
	backward := func(size, until int, onlyGist bool) (all bool) {
		for i := range slices.Backward(r.entries) {
			if e := &r.entries[i]; (e.gist || !onlyGist) && !grant(e, max(size, shortest), until) {
				return false
			}
		}
		return true
	}
	last := len(r.entries) - 1
	lastPrompt := slices.IndexFunc(r.entries, func(e entry) bool { return e.turn == r.entries[last].turn })
	grant(&r.entries[0], room/6, room)
	grant(&r.entries[last], room/8, room)
	grant(&r.entries[lastPrompt], room/16, room)
	backward(room/24, spent+room/4, false)
	backward(shortest, room-room/8, true)
	for size := shortest; size < 2*room && backward(size, room, false); {
		size += size / 2
	}
}
