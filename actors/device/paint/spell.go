package paint

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// standIns are for the Latin letters and the punctuation that are no plain letter with an accent.
var standIns = strings.NewReplacer(
	"ß", "ss", "æ", "ae", "Æ", "AE", "œ", "oe", "Œ", "OE", "ø", "o", "Ø", "O", "ł", "l", "Ł", "L", "đ", "d", "Đ", "D", "ð", "d", "þ", "th", "Þ", "Th", "ı", "i",
	"‘", "'", "’", "'", "“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "‐", "-", "–", "-", "—", "-", "−", "-", "·", "-", "→", "->", "×", "x", "\t", " ",
)

// Spell writes a text in ASCII, with a question mark for each character that has no likeness there. It keeps line breaks.
func Spell(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r != '\n' && (r < ' ' || r > '~'):
			return '?'
		}
		return r
	}, standIns.Replace(norm.NFKD.String(text)))
}

// Legible spells, on one line and without emoji, the first of some names that mostly survives it.
func Legible(names ...string) string {
	for _, name := range names {
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.So, r) || !unicode.IsGraphic(r) {
				return ' '
			}
			return r
		}, name)
		spelt, kept := Spell(name), 0
		for _, r := range spelt {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				kept++
			}
		}
		if lost := strings.Count(spelt, "?") - strings.Count(name, "?"); kept > lost {
			return strings.Join(strings.Fields(spelt), " ")
		}
	}
	return "?"
}
