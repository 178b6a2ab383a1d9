package evidence

import (
	"strings"
)

// change is what one call did to one file.
type change struct {
	path           string
	added, removed []string
	// whole means that added is all of the file, and blind that the lines are at most fragments.
	whole, blind, deleted bool
}

// changesOf reads a unified diff, or a patch in the form that Codex writes.
func changesOf(diff string) (changes []change) {
	lines := strings.Split(diff, "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ") {
			i++
			changes = append(changes, header(line[len("--- "):], lines[i][len("+++ "):])...)
			continue
		}
		if verb, file, found := strings.Cut(line, " File: "); found && strings.HasPrefix(verb, "*** ") {
			changes = append(changes, change{path: strings.TrimSpace(file), whole: verb == "*** Add", deleted: verb == "*** Delete"})
			continue
		}
		if len(changes) == 0 || line == "" {
			continue
		}
		switch current := &changes[len(changes)-1]; {
		case line[0] == '+':
			current.added = append(current.added, line[1:])
		case line[0] == '-':
			current.removed = append(current.removed, line[1:])
		case strings.HasPrefix(line, "@@ -0,0 "):
			current.whole = true
		}
	}
	return changes
}

func header(from, to string) []change {
	const nowhere = "/dev/null"
	from, _, _ = strings.Cut(from, "\t")
	to, _, _ = strings.Cut(to, "\t")
	if old, found := strings.CutPrefix(from, "a/"); found && to == "b/"+old {
		from, to = old, old
	}
	switch {
	case to == nowhere:
		return []change{{path: from, deleted: true}}
	case from != to && from != nowhere && kindOf(from) == testFile && kindOf(to) != testFile:
		return []change{{path: from, deleted: true}, {path: to, blind: true}}
	}
	return []change{{path: to, blind: from != to && from != nowhere}}
}

// shownLines takes a file's lines out of what a tool showed of it, with or without their numbers.
func shownLines(output string) []string {
	var plain, numbered []string
	for line := range strings.Lines(output) {
		plain = append(plain, line)
		line = strings.TrimLeft(line, " ")
		if rest := strings.TrimLeft(line, "0123456789"); rest != line {
			for _, mark := range []string{"\t", "→", ":", "|"} {
				if text, found := strings.CutPrefix(rest, mark); found {
					numbered = append(numbered, text)
					break
				}
			}
		}
	}
	const frame = 8 // the lines that a tool puts around a file
	if len(numbered) > 0 && len(numbered)+frame >= len(plain) {
		return numbered
	}
	return plain
}
