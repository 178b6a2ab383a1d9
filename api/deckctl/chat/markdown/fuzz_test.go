package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"deckd/api/deckctl/tui"
)

func FuzzMarkdownSteersNoTerminal(f *testing.F) {
	for _, seed := range []string{
		"# A\n*b* **c** `d` ~~e~~ [f](g) <h> &#27;[2J \x1b]0;x\a", "> 1. a\n>    - [x] b\n\n---\n[a]: b", "```diff\n+a\n\n-b\n```\n\n    c\n<div>\n",
		"| a | 登录 |\n|:-:|--:|\n| b c d e f g h i j k l m n o p | 🙂 |\n| c |\n", "a\r\nb\u202e\xff",
	} {
		f.Add(seed, uint8(0))
	}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		width := 20 + int(room)
		for _, line := range Lines(tui.Ruler{}, text, width) {
			plain := colour.ReplaceAllString(tui.Paint([]tui.Line{line}), "")
			if !utf8.ValidString(plain) || strings.ContainsFunc(plain, unicode.IsControl) || (tui.Ruler{}).Measure(line) > width {
				t.Errorf("a line of %d columns is %q", width, plain)
			}
		}
		if at := Settled(text); at > len(text) || at > 0 && text[at-1] != '\n' {
			t.Errorf("it has settled up to byte %d", at)
		}
	})
}

func TestATableOfTooManyColumnsStaysText(t *testing.T) {
	for columns, want := range map[int]string{maxColumns: "a: b", maxColumns + 1: "|-|-"} {
		if got := shown(strings.Repeat("|a", columns)+"|\n"+strings.Repeat("|-", columns)+"|\n|b|\n", 80); !strings.Contains(got, want) {
			t.Errorf("%d columns show as %.200q", columns, got)
		}
	}
}
