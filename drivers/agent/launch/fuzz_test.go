package launch

import (
	"slices"
	"strings"
	"testing"
)

func FuzzALineLosesNoWord(f *testing.F) {
	f.Add("--model|a|-pb|--dirs|c|d|--new|e f|--resume|--|-g")
	f.Add("a|--model")
	syntax := Syntax{Flags: []string{"-v"}, Values: []string{"--model", "-p"}, Optional: []string{"--resume"}, Lists: []string{"--dirs"}}
	sorted := func(words []string) []string {
		return slices.DeleteFunc(slices.Sorted(slices.Values(words)), func(word string) bool { return word == "--" })
	}
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, "|")
		line := syntax.Parse(words)
		spelt := line.Words()
		if !slices.Equal(sorted(words), sorted(spelt)) || !slices.Equal(syntax.Parse(spelt).Values(Operand), line.Values(Operand)) {
			t.Errorf("%q is spelt %q", words, spelt)
		}
	})
}
