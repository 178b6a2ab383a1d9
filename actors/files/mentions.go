package files

import (
	"iter"
	"net/url"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

const (
	shortestExtension, longestExtension = len(".png"), len(".webm")
	// Each of these can open a name with spaces in it.
	openers = "`\"'(<[*"
)

// mentions finds the names of media files in Markdown. For each it yields the ways to read it, the longest first.
func mentions(text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for from, at := 0, 0; ; {
			dot := strings.IndexByte(text[at:], '.')
			if dot < 0 {
				return
			}
			dot += at
			for at = dot + 1; at < len(text) && at-dot <= longestExtension && isAlphanumeric(text[at]); {
				at++
			}
			if at-dot < shortestExtension || !isMediaExtension(text[dot:at]) || goesOn(text[at:]) {
				continue
			}
			line := text[max(from, at-deck.PathLimit):at]
			if from = at; !yield(spellings(line[strings.LastIndexByte(line, '\n')+1:])) {
				return
			}
		}
	}
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// goesOn reports whether a name continues, as in a.png.bak or a.png/b.
func goesOn(rest string) bool {
	return len(rest) > 1 && strings.IndexByte("./", rest[0]) >= 0 && isAlphanumeric(rest[1])
}

// spellings lists the names that a line may end in.
func spellings(line string) (names []string) {
	word := after(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(openers, r) })
	if strings.HasPrefix(word, "//") || strings.Contains(word, "://") && !strings.HasPrefix(word, "file://") {
		return nil // It is on the network, where deckd does not go.
	}
	word = after(word, func(r rune) bool { return strings.ContainsRune("|=,", r) || r > unicode.MaxASCII && unicode.IsPunct(r) })
	add := func(name string) {
		name = strings.TrimPrefix(name, "file://")
		if plain, err := url.PathUnescape(name); err == nil && plain != name {
			names = append(names, plain)
		}
		names = append(names, name)
	}
	// Only a quote or a code span can hold brackets, as in `shot (1).png`.
	for _, marks := range []string{"`\"<", openers} {
		if cut := strings.LastIndexAny(line, marks); cut >= 0 && len(line)-cut-1 > len(word) {
			add(line[cut+1:])
		}
	}
	add(word)
	return names
}

// after returns what follows the last mark.
func after(text string, isMark func(rune) bool) string {
	return text[len(strings.TrimRightFunc(text, func(r rune) bool { return !isMark(r) })):]
}
