package evidence

import (
	"path"
	"slices"
	"strings"
)

// Bounds on what is kept of a story's edits.
const (
	maxFiles     = 512
	maxNamesakes = 32
	maxLines     = 4096
)

// file is the sum of a story's edits to one file.
type file struct {
	path string
	kind fileKind
	// shown is what the agent saw of it before it changed it.
	shown string
	// net counts how often each line was added, less how often it was removed.
	net map[string]int
	// fragments are what a stream editor was told to add and to remove.
	fragments             change
	whole, blind, deleted bool
	created, committed    bool
	edits                 int
	first, last           moment
	turns                 []int
}

// ledger holds the files that a story read or changed.
type ledger struct {
	byName map[string][]*file
	edited []*file
}

// find returns nil past the bounds.
func (l *ledger) find(name string) *file {
	namesakes := l.byName[path.Base(name)]
	if i := slices.IndexFunc(namesakes, func(f *file) bool { return f.path == name }); i >= 0 {
		return namesakes[i]
	}
	if len(namesakes) == 1 && sameFile(namesakes[0].path, name) {
		return namesakes[0]
	}
	if len(namesakes) == maxNamesakes {
		return nil
	}
	f := &file{path: name, kind: kindOf(name)}
	l.byName[path.Base(name)] = append(namesakes, f)
	return f
}

func (l *ledger) saw(name, output string) {
	if f := l.find(name); f != nil && f.edits == 0 && len(output) > len(f.shown) {
		f.shown = output
	}
}

func (f *file) count(lines []string, by int) {
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if n, known := f.net[line]; line == "" || !known && len(f.net) == maxLines {
			continue
		} else if n+by == 0 {
			delete(f.net, line)
		} else {
			f.net[line] = n + by
		}
	}
}

// apply adds a change. Existed says that something other than a read has shown that the file was there.
func (f *file) apply(c *change, at moment, existed bool) {
	if f.net == nil {
		f.first = at
		f.net, f.created = map[string]int{}, c.whole && f.shown == "" && !existed
	}
	f.edits, f.last, f.turns, f.deleted = f.edits+1, at, withTurn(f.turns, at.turn), c.deleted
	if c.whole || c.deleted && (f.created || f.shown != "") {
		f.net, f.whole, f.blind, f.fragments = map[string]int{}, true, false, change{}
		f.count(shownLines(f.shown), -1)
		if c.deleted {
			return
		}
	}
	if f.blind = f.blind || c.blind; c.blind {
		f.fragments.added, f.fragments.removed = append(f.fragments.added, c.added...), append(f.fragments.removed, c.removed...)
		return
	}
	f.count(c.added, 1)
	f.count(c.removed, -1)
}

// restore takes back the edits, as git does.
func (f *file) restore() {
	f.net, f.fragments, f.whole, f.blind, f.deleted = map[string]int{}, change{}, false, false, false
	f.edits++
}

// changed reports whether anything is left of the edits. A single edit may only have moved or indented lines.
func (f *file) changed() bool {
	if f.deleted {
		return !f.created
	}
	return len(f.net) > 0 || f.blind || f.edits == 1
}

// lines returns what was added and removed in all, sorted.
func (f *file) lines() (added, removed []string) {
	const mostRepeats = 8
	for line, n := range f.net {
		for range min(n, mostRepeats) {
			added = append(added, line)
		}
		for range min(-n, mostRepeats) {
			removed = append(removed, line)
		}
	}
	slices.Sort(added)
	slices.Sort(removed)
	return added, removed
}

// holding returns the lines with a text that the file is known to have now.
func (f *file) holding(text string) (lines []string) {
	for _, line := range shownLines(f.shown) {
		if strings.Contains(line, text) && f.net[strings.TrimSpace(line)] == 0 {
			lines = append(lines, line)
		}
	}
	for line, n := range f.net {
		if n > 0 && strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}

// maxTurns bounds the turns that one clue cites. The latest are kept.
const maxTurns = 12

func withTurn(turns []int, more ...int) []int {
	for _, turn := range more {
		if i, found := slices.BinarySearch(turns, turn); !found && turn > 0 {
			turns = slices.Insert(turns, i, turn)
		}
	}
	return turns[max(0, len(turns)-maxTurns):]
}
