package screen

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// steers reports whether a terminal may act on r, or reorder its neighbours, instead of drawing it.
func steers(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// hides reports whether r could make a command look like another.
func hides(r rune) bool {
	return steers(r) || r > unicode.MaxASCII && (!unicode.IsPrint(r) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r))
}

// sequences matches whole colour, cursor and title sequences, so that their parameters leave no litter.
var sequences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(?:\a|\x1b\\)`)
})

// Clean drops from text all that a terminal would act on. Newlines and tabs stay.
func Clean(text string) string {
	if strings.Contains(text, "\x1b") {
		text = sequences().ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return -1
		}
		return r
	}, text)
}

// Line returns text, cleaned, as one line.
func Line(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Reveal spells out control and invisible characters, as in <U+001B>.
// It is for what a person approves, where dropping them would show something else than will run.
func Reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if hides(r) {
			fmt.Fprintf(&shown, "<%U>", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// RevealLine is Reveal for text that has to stay on one line.
func RevealLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Reveal(text), "\n", "<U+000A>"), "\t", "<U+0009>")
}
