// Package words splits text of any language into what is searched for, and finds a query in it.
// Both databases index these terms as they are, so they find the same and neither sees a user's text as syntax.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxTermBytes keeps hashes and encoded data from bloating the index. A longer word is known by its start.
const maxTermBytes = 64

// token is a word, an emoji, or one character of a script that does not space its words.
type token struct {
	term       []byte // folded; valid until the next token
	start, end int
	unspaced   bool
}

// splitter goes through text, which must be in NFC.
type splitter struct {
	text string
	token
}

func (s *splitter) next() bool {
	text, at := s.text, s.end
	for at < len(text) {
		if c := text[at]; c < utf8.RuneSelf && asciiFolded[c] == 0 {
			at++
			continue
		}
		s.start, s.term, s.unspaced = at, s.term[:0], false
		for ; at < len(text) && asciiFolded[text[at]] != 0; at++ {
			s.term = append(s.term, asciiFolded[text[at]])
		}
		if at < len(text) && text[at] >= utf8.RuneSelf {
			at = s.beyondASCII(at)
		}
		if s.end = at; len(s.term) > 0 {
			s.term = clip(s.term)
			return true
		}
	}
	s.end = at
	return false
}

// beyondASCII finishes a token from a character that is not ASCII, or passes over one that is part of none.
func (s *splitter) beyondASCII(at int) (end int) {
	r, size := utf8.DecodeRuneInString(s.text[at:])
	switch alone := unspaced(r) || r != utf8.RuneError && unicode.Is(unicode.So, r); {
	case at == s.start && alone:
		s.unspaced, end = true, s.while(at+size, isMark)
	case at == s.start && !inWord(r):
		return at + size
	default:
		end = s.while(at, inWord)
	}
	if end > at {
		// Folding can give punctuation, as ½ does, at which the index would split the term.
		s.term = slices.DeleteFunc(append(s.term[:0], Fold(s.text[s.start:end])...), func(c byte) bool { return c < utf8.RuneSelf && asciiFolded[c] == 0 })
	}
	return end
}

func (s *splitter) while(at int, holds func(rune) bool) int {
	for at < len(s.text) {
		r, size := utf8.DecodeRuneInString(s.text[at:])
		if !holds(r) {
			break
		}
		at += size
	}
	return at
}

func clip(term []byte) []byte {
	if len(term) <= maxTermBytes {
		return term
	}
	size := maxTermBytes
	for !utf8.RuneStart(term[size]) {
		size--
	}
	return term[:size]
}

var asciiFolded = func() (table [256]byte) {
	for _, c := range []byte("0123456789abcdefghijklmnopqrstuvwxyz") {
		table[c], table[unicode.ToUpper(rune(c))] = c, c
	}
	return table
}()

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)) && !unspaced(r)
}

// isMark includes the voicing marks of half-width kana, which Unicode calls letters.
func isMark(r rune) bool { return r == 'ﾞ' || r == 'ﾟ' || r >= 0x300 && unicode.IsMark(r) }

// unspaced includes Korean, whose particles cling to its words.
func unspaced(r rune) bool {
	return r >= 0xE00 && (isIdeograph(r) || r == 'ー' || r == 'ｰ' || unicode.IsLetter(r) && unicode.In(r,
		unicode.Hiragana, unicode.Katakana, unicode.Han, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// isIdeograph is a quick test for the commonest Chinese and Korean characters, which folding leaves alone.
func isIdeograph(r rune) bool { return 0x4E00 <= r && r <= 0x9FFF || 0xAC00 <= r && r <= 0xD7A3 }

// Fold takes case, width and accents out of text.
func Fold(text string) string {
	if r, size := utf8.DecodeRuneInString(text); size == len(text) && isIdeograph(r) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == 'ı': // Turkish pairs it with I.
			return 'i'
		case 0x300 <= r && r <= 0x36F, 0x591 <= r && r <= 0x5C7, 0x64B <= r && r <= 0x65F, 0xFE00 <= r && r <= 0xFE0F:
			return -1 // Accents, the vowel points of Hebrew and Arabic, and variation selectors.
		}
		return r
	}, folder.String(norm.NFKD.String(text))))
}

// folder keeps no state, so it can be shared.
var folder = cases.Fold()
