package typing

import (
	"strings"
	"unicode"
)

// harmless returns text in which nothing can act as a key, or end a paste. A control character becomes its picture, such as ␛.
func harmless(text string) string {
	const firstPicture, deletePicture = '␀', '␡'
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r == '\r':
			return '\n'
		case r < ' ':
			return firstPicture + r
		case r == '\x7f':
			return deletePicture
		}
		return unicode.ReplacementChar
	}, strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
}

// gist is what survives of a text on a screen or in an agent's hands: no blanks, and nothing invisible or joined on.
func gist(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) {
			return r
		}
		return -1
	}, text)
}

// legible is the gist without emoji and the like, which a terminal drops unless it knows their width.
func legible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.So, r) {
			return -1
		}
		return r
	}, gist(text))
}

func isCommand(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "/") || strings.HasPrefix(text, "!")
}
