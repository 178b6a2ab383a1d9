package corpus

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
)

// vocabularySize is about what a few years of one programmer's conversations hold, beside hashes and numbers.
const vocabularySize = 60_000

// Word returns the word of a rank, from 0 for the commonest. Its frequency follows Zipf's law.
func Word(rank int) string { return vocabulary()[rank] }

// vocabulary is made of syllables, the same for every seed. As in a language, rarer words are longer.
var vocabulary = sync.OnceValue(func() []string {
	w := writer{Rand: rand.New(rand.NewPCG(1, 1))}
	onsets := strings.Fields("b c d f g h j k l m n p r s t v w br ch cl cr fl gr pl pr sh sp st th tr")
	rhymes := strings.Fields("a e i o u y a e i o an ar at ed el en er es in is it ol on or un ack ent ing ion")
	words, seen := make([]string, 0, vocabularySize), map[string]bool{}
	for len(words) < vocabularySize {
		word := ""
		for rank := len(words) + 1; rank > 0; rank /= 60 + w.IntN(200) {
			word += pick(&w, onsets...) + pick(&w, rhymes...)
		}
		if !seen[word] {
			words, seen[word] = append(words, word), true
		}
	}
	return words
})

// Chinese is a common word of two characters.
const Chinese = "索引"

var oddities = []string{"배포", Chinese, "キャッシュ", "façade", "🔥", "\u2028", `"as said"`, `D:\work\a`, "\x1b[1m"}

var escape = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`, "\x1b", `\u001b`).Replace

// writer makes up text, which is already escaped for a JSON string.
type writer struct {
	*rand.Rand
	ranks  *rand.Zipf
	source []byte // numbered lines, of which tool output is a cut
}

const (
	sourceBytes = 3 << 20
	lineBreak   = `\n`
)

func newWriter(random *rand.Rand) *writer {
	w := &writer{Rand: random, ranks: rand.NewZipf(random, 1.05, 2.7, vocabularySize-1)}
	for line := 1; len(w.source) < sourceBytes; line++ {
		arguments := make([]string, w.IntN(6))
		for i := range arguments {
			arguments[i] = w.term()
		}
		w.source = fmt.Appendf(w.source, `%6d\t%s%s(%s);`+lineBreak, line, strings.Repeat("  ", w.IntN(4)), w.word(), strings.Join(arguments, ", "))
	}
	return w
}

func pick[T any](w *writer, from ...T) T { return from[w.IntN(len(from))] }

func (w *writer) chance(share float64) bool { return w.Float64() < share }

func (w *writer) between(least, most int64) int64 { return least + w.Int64N(most-least+1) }

func (w *writer) word() string { return Word(int(w.ranks.Uint64())) }

// term is mostly a word, and now and then something that no vocabulary holds.
func (w *writer) term() string {
	switch roll := w.IntN(1000); {
	case roll < 10:
		return escape(pick(w, oddities...))
	case roll < 20:
		return w.word() + pick(w, "_", ".", "/", "-") + w.word()
	case roll < 26:
		return fmt.Sprint(w.IntN(1 << w.IntN(18)))
	case roll < 28:
		return fmt.Sprintf("%07x", w.Uint32()>>4)
	case roll < 30:
		clause := make([]rune, w.between(4, 16))
		for i := range clause {
			clause[i] = '一' + rune(w.ranks.Uint64()%3500)
		}
		return string(clause)
	}
	return w.word()
}

// prose has a few more bytes than a number between least and most.
func (w *writer) prose(least, most int64) string {
	var text strings.Builder
	size := int(w.between(least, most))
	text.Grow(size + 64)
	for text.WriteString(w.term()); text.Len() < size; text.WriteString(w.term()) {
		gaps := [24]string{", ", ". ", `.\n`}
		if gap := gaps[w.IntN(len(gaps))]; gap != "" {
			text.WriteString(gap)
		} else {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

// code is whole lines of about size bytes.
func (w *writer) code(size int64) []byte {
	const longestLine = 1 << 10
	start := w.between(0, sourceBytes-size-2*longestLine)
	lineEnd := func(from int64) int64 {
		return from + int64(bytes.Index(w.source[from:], []byte(");"+lineBreak))+len(");"+lineBreak))
	}
	return w.source[lineEnd(start):lineEnd(lineEnd(start)+size-min(size, 20))]
}

func (w *writer) token(prefix string, size int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	token := append(make([]byte, 0, len(prefix)+size), prefix...)
	for range size {
		token = append(token, alphabet[w.IntN(len(alphabet))])
	}
	return string(token)
}

func (w *writer) uuid() string {
	high, low := w.Uint64(), w.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", high>>32, high&0xffff, high>>16&0xfff, low>>52, low&(1<<48-1))
}
