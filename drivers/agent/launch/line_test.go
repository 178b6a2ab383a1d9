package launch

import (
	"slices"
	"strings"
	"testing"
)

var syntax = Syntax{
	Flags: []string{"-v"}, Values: []string{"-m", "--model"}, Optional: []string{"-r"}, Lists: []string{"--dirs"}, Single: [][]string{{"-m", "--model"}},
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '|' })
}

func TestAPromptGoesAndOptionsStay(t *testing.T) {
	for given, want := range map[string]string{
		"go|-m|a":                   "-m|a",
		"-v|go":                     "-v",
		"-m|-odd|go":                "-m|-odd",
		"--model=a|go|-mb":          "--model=a|-mb",
		"--dirs|a|b|-v|go":          "--dirs|a|b|-v",
		"--dirs|a|--|-go":           "--dirs|a",
		"-r|-v|go":                  "-r|-v",
		"--new|value|--newer|go on": "--new|value|--newer",
		"-m":                        "-m",
	} {
		if got := syntax.Parse(words(given)).Without(Operand).Words(); !slices.Equal(got, words(want)) {
			t.Errorf("%s: got %q, want %s", given, got, want)
		}
	}
}

func TestAPromptStaysOneWhenItsNeighbourGoes(t *testing.T) {
	if got := syntax.Parse(words("--dirs|a|-m|b|go|--|-x")).Without("-m").Words(); !slices.Equal(got, words("go|--dirs|a|--|-x")) {
		t.Error(got)
	}
}

func TestTypedArgumentsWinOverDefaults(t *testing.T) {
	for _, c := range [][3]string{
		{"-m|a|-v", "--model|b|-v", "--model|b|-v"},
		{"-m|a", "resume|--last", "-m|a|resume|--last"},
		{"--dirs|a", "go|--dirs|b", "go|--dirs|a|--dirs|b"},
		{"", "go", "go"},
	} {
		if got := syntax.Merge(words(c[0]), words(c[1])); !slices.Equal(got, words(c[2])) {
			t.Errorf("%q: got %q", c, got)
		}
	}
}
