package markdown

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/api/deckctl/tui"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func shown(text string, width int) string {
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(ansi.Strip(tui.Paint(Lines(tui.Ruler{}, text, width))), "")
}

func TestLayouts(t *testing.T) {
	const table = "| Name | What it does | N |\n|---|---|--:|\n| 登录 | Signs a person in with a password | 12 |\n| b | c |\n"
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"# Title\nSome *soft*, **hard** and `code` &amp; \\*stars\\*", 20, "Title\n\nSome soft, hard and\ncode & *stars*"},
		{"9. one two three four five\n10. b\n    - [x] c\n", 22, " 9. one two three four\n    five\n10. b\n    • [x] c"},
		{"> a\n>\n> b", 20, "▎ a\n▎\n▎ b"},
		{"```go\nif a {\n\treturn **b**\n}\n```", 16, "  if a {\n      return **b\n  ┊ **\n  }"},
		{"[bank](http://evil.test) <http://a.test> <b>x</b>", 60, "bank (http://evil.test) http://a.test <b>x</b>"},
		{"<script>\nalert(1)\n</script>", 20, "<script>\nalert(1)\n</script>"},
		{"登录登录登录 &#27;[2J", 9, "登录登录\n登录 [2J"},
		{table, 60, "Name │ What it does                      │  N\n─────┼───────────────────────────────────┼───\n登录 │ Signs a person in with a password │ 12\nb    │ c                                 │"},
		{table, 30, "Name │ What it does       │  N\n─────┼────────────────────┼───\n登录 │ Signs a person in  │ 12\n     │ with a password    │\n─────┼────────────────────┼───\nb    │ c                  │"},
		{table, 22, "Name: 登录\nWhat it does: Signs\n  a person in with a\n  password\nN: 12\n\nName: b\nWhat it does: c\nN:"},
	} {
		if got := shown(c.text, c.width); got != c.want {
			t.Errorf("%q at %d:\n%s\nwant\n%s", c.text, c.width, got, c.want)
		}
	}
}

var documents = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"Q ", "QQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ", "登录", "🚀", "\n", "\n", "\n\n", "- ", "1. ", "> ", "# ", "  ", "    ", "\t", "\n```\n", "**", "`", "\n---\n",
	"\n\n|Q|Q|\n|-|:-:|\n|Q|Q|\n\n",
}), 0, 30), func(parts []string) string { return strings.Join(parts, "") })

func TestEveryLayoutFitsAndLosesNoWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, width := documents.Draw(t, "text"), rapid.IntRange(12, 80).Draw(t, "width")
		got := shown(text, width)
		for row := range strings.SplitSeq(got, "\n") {
			if ansi.StringWidthWc(row) > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
		// The words after a fence name a language.
		if !strings.Contains(text, "```") && strings.Count(got, "Q") < strings.Count(text, "Q") {
			t.Fatalf("it shows as\n%s", got)
		}
	})
}

func TestAGrowingTextShowsAsTheWholeDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := documents.Draw(t, "text")
		cut := Settled(text[:rapid.IntRange(0, len(text)).Draw(t, "streamed")])
		if parts, whole := strings.Trim(shown(text[:cut], 40)+"\n\n"+shown(text[cut:], 40), "\n"), strings.Trim(shown(text, 40), "\n"); parts != whole {
			t.Fatalf("cut at %d it shows as\n%s\nand whole as\n%s", cut, parts, whole)
		}
	})
}

func BenchmarkTheLongestReplies(b *testing.B) {
	for _, piece := range []string{"Some **words** here. ", "> ", "- ", "*a **b ", "[", "|a", "|a|b|\n|-|-|\n"} {
		text := strings.Repeat(piece, deck.EntryLimit/len(piece)) + "x"
		b.Run(piece, func(b *testing.B) {
			for b.Loop() {
				Lines(tui.Ruler{}, text, 100)
			}
		})
	}
}
