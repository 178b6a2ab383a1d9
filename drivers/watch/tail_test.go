package watch_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"deckd/drivers/watch"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func read(t rapid.TB, tail *watch.Tail) (lines []string) {
	for more := true; more; {
		var err error
		if more, err = tail.Read(func(line []byte) { lines = append(lines, string(line)) }); err != nil {
			t.Fatal(err)
		}
	}
	return lines
}

func write(t rapid.TB, path string, mode int, text string) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|mode, 0o600)
	if err == nil {
		_, err = file.WriteString(text)
		file.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachLineComesOnceHoweverTheWritesAreCut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	rapid.Check(t, func(t *rapid.T) {
		write(t, path, os.O_TRUNC, "")
		tail := &watch.Tail{Path: path}
		got := read(t, tail)
		want := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "数据", strings.Repeat("x", 70_000)}), 1, 8).Draw(t, "lines")
		for rest := strings.Join(want, rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(t, "break")) + "\n"; rest != ""; {
			cut := rapid.IntRange(min(len(rest), 1+len(rest)/8), len(rest)).Draw(t, "cut")
			write(t, path, os.O_APPEND, rest[:cut])
			got, rest = append(got, read(t, tail)...), rest[cut:]
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %d lines, want %d", len(got), len(want))
		}
	})
}

func TestTheDistantPastAndOverlongLinesAreSkipped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	write(t, path, 0, "old\n"+strings.Repeat("x", 1<<20)+"\nrecent\n")
	tail := &watch.Tail{Path: path}
	got := read(t, tail)
	write(t, path, os.O_APPEND, strings.Repeat("y", watch.MaxLineBytes+1)+"\nafter\n")
	got = append(got, read(t, tail)...)
	write(t, path, os.O_TRUNC, "rewritten\n")
	if got = append(got, read(t, tail)...); !slices.Equal(got, []string{"recent", "after", "rewritten"}) {
		t.Fatalf("got %.20q", got)
	}
}
