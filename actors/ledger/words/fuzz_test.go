package words

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTheIndexHasWhatASearchFinds(f *testing.F) {
	for _, seed := range [][2]string{{"Fix the login_form in Größe.go", "login_fo GRÖ"}, {"修复登录页面 café", "登录 cafe\u0301"}, {"a\xffb İstanbul", "b ist"}, {strings.Repeat("é", 70), strings.Repeat("é", 40)}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, text, query string) {
		var index Terms
		index.Add(text)
		terms := strings.Split(index.Take(), " ")
		for _, word := range Parse(query + " " + text) {
			found := Find(text, []Word{word})
			if found.Found == 0 {
				continue
			}
			lacks := func(term string) bool { return !slices.Contains(terms, term) }
			if slices.ContainsFunc(word.Terms, lacks) || !slices.ContainsFunc(terms, func(term string) bool { return strings.HasPrefix(term, word.Prefix) }) {
				t.Errorf("%+v is found, but the index has only %q", word, terms)
			}
			if snippet, _ := found.Snippet(); utf8.ValidString(text) && !utf8.ValidString(snippet) || strings.Contains(snippet, "\n") {
				t.Errorf("the snippet is %q", snippet)
			}
		}
	})
}
