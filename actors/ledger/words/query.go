package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"deckd/actors/deck"
)

// minPrefix is how many characters a word needs before it also finds the longer ones that start with it.
const minPrefix = 3

// Word is what stands between spaces in a query. A text holds it if its tokens follow one another there.
type Word struct {
	Text   string // as it was typed
	tokens []string
	// Terms are those that the index must have for such a text, and Prefix, if set, starts one more.
	Terms  []string
	Prefix string
}

// Parse splits a query. Punctuation only separates tokens.
func Parse(query string) (parsed []Word) {
	for text := range strings.FieldsSeq(norm.NFC.String(query)) {
		word, pairs := Word{Text: text}, false
		for s := (splitter{text: text}); s.next(); pairs = s.unspaced {
			term := string(s.term)
			if word.Terms = append(word.Terms, term); pairs && s.unspaced {
				word.Terms = append(word.Terms, word.tokens[len(word.tokens)-1]+term)
			}
			word.tokens = append(word.tokens, term)
		}
		if last := len(word.Terms) - 1; last >= 0 && !pairs && utf8.RuneCountInString(word.Terms[last]) >= minPrefix {
			word.Terms, word.Prefix = word.Terms[:last], word.Terms[last]
		}
		slices.Sort(word.Terms)
		word.Terms = slices.Compact(word.Terms)
		parsed = append(parsed, word)
	}
	return parsed
}

// Searchable reports whether the word is more than punctuation.
func (w *Word) Searchable() bool { return len(w.tokens) > 0 }

// Bare returns the word without the quotes, brackets and stops around it, or the slash that a shell completes a folder with.
func (w *Word) Bare() string {
	const around = "\"'`“”‘’„«»「」『』()[],;:!?*，。"
	return cmp.Or(strings.TrimRight(strings.TrimLeft(w.Text, around), around+`./\`), w.Text)
}

// matchAt returns where the word ends, if it starts with the splitter's token.
func (w *Word) matchAt(s *splitter) (end int, ok bool) {
	for i, token := range w.tokens {
		if i == 1 {
			s = &splitter{text: s.text, token: s.withoutTerm()}
		}
		if i > 0 && !s.next() {
			return 0, false
		}
		term := s.term
		if i == len(w.tokens)-1 && w.Prefix != "" {
			term = term[:min(len(term), len(token))]
		}
		if string(term) != token {
			return 0, false
		}
	}
	return s.end, w.Searchable()
}

func (t token) withoutTerm() token { return token{end: t.end} }

// Match is where a text first holds each word of a query.
type Match struct {
	Found uint64 // a bit for each word
	text  string
	spans [][2]int // in the order of the text
}

// Find looks for at most 64 words.
func Find(text string, query []Word) Match {
	m := Match{text: norm.NFC.String(text)}
	for s := (splitter{text: m.text}); len(m.spans) < len(query) && s.next(); {
		for i := range query {
			if m.Found&(1<<i) != 0 {
				continue
			}
			if end, ok := query[i].matchAt(&s); ok {
				m.Found, m.spans = m.Found|1<<i, append(m.spans, [2]int{s.start, end})
			}
		}
	}
	return m
}

// Snippet returns one line around the first word, and the words as that line has them.
func (m Match) Snippet() (snippet string, marked []string) {
	const lead, length = 48, 240
	from := max(0, m.spans[0][0]-lead)
	for !utf8.RuneStart(m.text[from]) {
		from++
	}
	if space := strings.IndexAny(m.text[from:m.spans[0][0]], " \n"); from > 0 && space >= 0 {
		from += space
	}
	if snippet = deck.Line(m.text[from:], length); from > 0 {
		snippet = "…" + snippet
	}
	for _, span := range m.spans {
		if word := deck.Line(m.text[span[0]:span[1]], length); strings.Contains(snippet, word) && !slices.Contains(marked, word) {
			marked = append(marked, word)
		}
	}
	return snippet, marked
}
