package screen

import (
	"encoding/json"
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	runewidth.DefaultCondition.EastAsianWidth = false // It follows the locale.
}

const steering = "\x00\a\b\r\x1b\x7f\u0085\u009b\u009d\u061c\u200e\u200f\u2028\u202a\u202e\u2066\u2069"

var hostile = rapid.Custom(func(t *rapid.T) string {
	pieces := append(strings.Split(steering, ""), "\x1b[2J", "\x1b]0;title\a", "[31m", "\x9b", "\xc2", "word", " ", "\n", "\t", "日本語", "%s")
	return strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
})

func printed(width int, colour bool, use func(*Printer)) string {
	var out strings.Builder
	p := New(&out)
	p.Width, p.Colour = width, colour
	use(p)
	_ = p.Flush()
	return out.String()
}

func TestNothingSteersTheTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Draw(t, "text")
		out := printed(rapid.IntRange(0, 60).Draw(t, "width"), false, func(p *Printer) {
			p.Printf("%s%s%s", text, Red.Of(text), errors.New(text))
			p.Quote(text, nil)
			p.Snippet(text, []string{"日", "word", text})
			_ = p.CSV([][]string{{text}})
			p.Field("label", Bold.Of(text))
			p.Table([]Column{{Min: 3}}, [][]Styled{{{Text: text}}})
			_, _ = p.Write([]byte(text))
			_ = p.JSON(text)
			_ = p.JSONLine(map[string]string{text: text})
		})
		if strings.ContainsAny(out+Reveal(text), steering) || strings.ToValidUTF8(out, "") != out {
			t.Fatalf("printed %q", out)
		}
	})
}

func TestJSONLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.ToValidUTF8(hostile.Draw(t, "text"), "")
		var got string
		if err := json.Unmarshal([]byte(printed(0, false, func(p *Printer) { _ = p.JSON(text) })), &got); err != nil || got != text {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestCleanAndReveal(t *testing.T) {
	const text = "ls\x1b[8m\r\u202e\u200b\u00a0\u3164 日本é\n"
	if got := Clean(text); got != "ls\u200b\u00a0\u3164 日本é\n" {
		t.Errorf("Clean gives %q", got)
	}
	if got := Reveal(text); got != "ls<U+001B>[8m<U+000D><U+202E><U+200B><U+00A0><U+3164> 日本é\n" {
		t.Errorf("Reveal gives %q", got)
	}
}

func TestTable(t *testing.T) {
	for width, want := range map[int]string{
		0:  "ID  TITLE           AGE  NOTE\na   ログインを直す  5m   a long note\nbb  x\n",
		30: "ID  TITLE       AGE  NOTE\na   ログイン…   5m   a long n…\nbb  x\n",
		20: "ID  TITLE     NOTE\na   ログイ…   a lon…\nbb  x\n",
		11: "ID  TITLE\na   ログイ…\nbb  x\n",
	} {
		got := printed(width, false, func(p *Printer) {
			p.Table([]Column{{Header: "ID"}, {Header: "TITLE", Min: 7}, {Header: "AGE", Drop: 2}, {Header: "NOTE", Min: 5, Drop: 1}}, [][]Styled{
				{{Text: "a"}, {Text: "ログインを直す"}, {Text: "5m"}, {Text: "a long\nnote"}},
				{{Text: "bb"}, {Text: "x"}, {}, {}},
			})
		})
		if got != want {
			t.Errorf("at width %d:\n%s\nwant\n%s", width, got, want)
		}
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, room := rapid.StringOf(rapid.SampledFrom([]rune("ab 語"))).Draw(t, "line"), rapid.IntRange(2, 12).Draw(t, "room")
		parts := wrap(line, room)
		for _, part := range parts {
			if runewidth.StringWidth(part) > room || strings.Join(parts, "") != line {
				t.Fatalf("got %q", parts)
			}
		}
	})
}

func TestQuoteTellsBreaksApart(t *testing.T) {
	if got := printed(14, false, func(p *Printer) { p.Quote("echo one two\nrm x", nil) }); got != "  │ echo one \n  ┊ two\n  │ rm x\n" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyStylesMakeColour(t *testing.T) {
	if got := printed(80, true, func(p *Printer) { p.Printf("%s %s", Red.Of("a\x1b[0mb"), "\x1b[32mc") }); got != "\x1b[31mab\x1b[0m c" {
		t.Errorf("got %q", got)
	}
}
