package cli

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// ShortID returns a prefix of id that none of the others has.
func ShortID(id string, others iter.Seq[string]) string {
	const shortest, worthCutting = 8, 16
	if len(id) <= worthCutting {
		return id
	}
	size := shortest
	for other := range others {
		for other != id && size < len(id) && strings.HasPrefix(other, id[:size]) {
			size++
		}
	}
	return id[:size]
}

// ShortIDs maps each session's id to a prefix that names only it among them.
func ShortIDs(sessions []deck.Session) map[string]string {
	ids := make([]string, len(sessions))
	for i, session := range sessions {
		ids[i] = session.ID
	}
	return Prefixes(ids)
}

// Prefixes maps each id to a prefix that none of the others has.
func Prefixes(ids []string) map[string]string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	short := make(map[string]string, len(ids))
	for i, id := range ids {
		short[id] = ShortID(id, slices.Values(ids[max(i-1, 0):min(i+2, len(ids))]))
	}
	return short
}

// Label names a session for a person. A worker's machine comes first, where no cut takes it.
func Label(session deck.Session) string {
	name := cmp.Or(JoinSet(": ", session.Project, session.Title), session.ID)
	if session.Relayed {
		name = "[" + session.Machine + "] " + name
	}
	return screen.Line(name)
}

// ProjectName is the last part of a project's path.
func ProjectName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// JoinSet joins the parts that are not empty.
func JoinSet(separator string, parts ...string) string {
	var set []string
	for _, part := range parts {
		if part != "" {
			set = append(set, part)
		}
	}
	return strings.Join(set, separator)
}
