package memory

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/ledger/words"
)

// Beside words, the index has terms that start with a sign, which no word does. A change to how any is made needs a migration.
const everyMemory = "*"

func repoTerm(repo string) string { return "/" + deck.Digest(repo) }
func tagTerm(tag string) string   { return "#" + words.Fold(tag) }
func taskTerm(task string) string { return "@" + task }

// A posting's weight says how much a word counts in its memory.
const (
	usualWeight = 10 // in a text of usualTerms
	usualTerms  = 24
	tagWeight   = 25
	// MaxWeight is above every weight.
	MaxWeight = 36
)

// postings returns the terms of a memory with their weights. As in BM25, a word counts for less in a long text.
func postings(m deck.Memory) map[string]int {
	terms := map[string]int{everyMemory: 1, repoTerm(m.Repo): 1}
	if m.Task != "" {
		terms[taskTerm(m.Task)] = 1
	}
	inText := split(m.Text)
	for _, word := range inText {
		terms[stem(word)] = int(math.Ceil(usualWeight * 2.2 / (1.3 + 0.9*float64(len(inText))/usualTerms)))
	}
	for _, tag := range m.Tags {
		terms[tagTerm(tag)] = 1
		for _, word := range split(tag) {
			terms[stem(word)] = tagWeight
		}
	}
	return terms
}

func split(text string) []string {
	var terms words.Terms
	terms.Add(text)
	return strings.Fields(terms.Take())
}

// Stems are short, so that one rule serves for many languages.
const shortestStem, longestStem = 3, 6

// stem makes the forms of a word alike: it takes off the commonest endings, and keeps the start of the rest.
func stem(word string) string {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	trim := func(endings ...string) {
		for _, ending := range endings {
			if rest, found := strings.CutSuffix(word, ending); found && utf8.RuneCountInString(rest) >= shortestStem {
				word = rest
				return
			}
		}
	}
	if !strings.HasSuffix(word, "ss") {
		trim("s")
	}
	trim("ing", "ied", "ed", "ie", "en", "ов")
	trim("a", "e", "i", "o", "y", "а", "е", "и", "о", "у", "ы", "я")
	letters := slices.Compact([]rune(word)) // A consonant may have been doubled for the ending.
	if len(letters) < shortestStem {
		letters = []rune(word)
	}
	return string(letters[:min(len(letters), longestStem)])
}

// topics holds the stems of the words that say what a text is about, each with how much of a word it is.
type topics map[string]float64

func topicsOf(text string) topics {
	found := topics{}
	for _, word := range split(text) {
		if share := worth(word); share > 0 {
			found[stem(word)] = share
		}
	}
	return found
}

func searchable(m deck.Memory) string { return m.Text + " " + strings.Join(m.Tags, " ") }

func (t topics) stems() []string { return slices.Sorted(maps.Keys(t)) }

func (t topics) size() (size float64) {
	for _, share := range t {
		size += share
	}
	return size
}

func worth(word string) float64 {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case utf8.RuneCountInString(word) == 1, len(word) < 3 && unicode.IsDigit(first), isFiller(word),
		strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) }):
		return 0
	case unicode.In(first, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan) || first == 'ー':
		return 0.375 // These come as pairs of letters, several to a word.
	}
	return 1
}
