package screen

import (
	"encoding/csv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFiguresRoundButNeverToNothing(t *testing.T) {
	for want, got := range map[string]string{
		"0": Compact(0), "999": Compact(999), "1k": Compact(1000), "1M": Compact(999_500), "12.3M": Compact(12_345_678), "2.5B": Compact(2_500_000_000),
		"$0.00": Dollars(0), "$0.000042": Dollars(0.0000421), "$0.01": Dollars(0.01), "$1234.57": Dollars(1234.567),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	pieces := []string{"=", "+", "-", "@", "＝", " ", "\t", "\r", "\n", "\x1b[0m", "\u202e", `"`, ",", "SUM(A1)"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		out := printed(0, false, func(p *Printer) { _ = p.CSV([][]string{{"key", text}}) })
		records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
		if err != nil || len(records) != 1 || len(records[0]) != 2 {
			t.Fatalf("printed %q: %v", out, err)
		}
		if cell := records[0][1]; strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 || strings.TrimPrefix(cell, "'") != Clean(text) {
			t.Fatalf("%q became %q", text, cell)
		}
	})
}

func TestNumbersAndPathsAlignBesideWideText(t *testing.T) {
	got := printed(20, false, func(p *Printer) {
		p.Table([]Column{{Header: "PATH", Min: 5, KeepEnd: true}, {Header: "COST", Right: true}},
			[][]Styled{{{Text: "/home/dev/数据管道"}, {Text: "$1.00"}}, {{Text: "/api"}, {Text: "$100.00"}}})
	})
	if want := "PATH            COST\n…v/数据管道    $1.00\n/api         $100.00\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestASnippetMarksAcrossLines(t *testing.T) {
	snippet := func(p *Printer) { p.Snippet("a 数据库设计 b", []string{"据库设"}) }
	for want, got := range map[string]string{
		"  │ a 数据库设计 b\n":   printed(0, false, snippet),
		"  │ a 数«据库设»计 b\n": printed(80, false, snippet),
		"\x1b[2m  │ \x1b[0ma \n\x1b[2m  ┊ \x1b[0m数\x1b[1;33m据库\x1b[0m\n\x1b[2m  ┊ \x1b[0m\x1b[1;33m设\x1b[0m计 b\n": printed(10, true, snippet),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
