package jsonl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"deckd/actors/deck"
)

type progress struct {
	deck.Sink
	bytes int64
}

func (p *progress) Advance(bytes int64) { p.bytes += bytes }

type file struct {
	t    rapid.TB
	scan deck.Scan
}

func newFile(t rapid.TB, dir string) *file {
	return &file{t, deck.Scan{Transcript: deck.Transcript{Name: filepath.Join(dir, "a.jsonl")}, Pass: deck.TextPass}}
}

// read writes the file, and returns the lines that a scan then gives.
func (f *file) read(text string) (lines []string) {
	if err := os.WriteFile(f.scan.Name, []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
	sink := new(progress)
	f.scan.Sink = sink
	err := Read(context.Background(), &f.scan, func(_ *struct{}, line []byte) error {
		lines = append(lines, string(line))
		if string(line) == `"new"` {
			return ErrUnknown
		}
		return json.Unmarshal(line, new(any))
	})
	if err != nil || sink.bytes != int64(len(text)) {
		f.t.Fatalf("error %v after %d of %d bytes", err, sink.bytes, len(text))
	}
	return lines
}

func TestEachStateOfAFile(t *testing.T) {
	f := newFile(t, t.TempDir())
	for _, step := range []struct {
		text, lines string
		faults      deck.Faults
	}{
		{"\ufeff[1]\r\n\n[2", "[1]", deck.Faults{Torn: 1}},
		{"\ufeff[1]\r\n\n[2]", "[2]", deck.Faults{}},
		{"\ufeff[1]\r\n\n[2]\n{\n\"new\"\n\"\xff\"\n", "[2] { \"new\" \"\xff\"", deck.Faults{Malformed: 1, Unknown: 1, InvalidText: 1}},
		{"[3]\n", "[3]", deck.Faults{Rewritten: 1}},
		{"[4]\n[5]\n", "[4] [5]", deck.Faults{Rewritten: 2}},
		{"[4]\n[5]\n", "[4] [5]", deck.Faults{Rewritten: 2}},
		{"", "", deck.Faults{Rewritten: 3}},
	} {
		if lines := strings.Join(f.read(step.text), " "); lines != step.lines || f.scan.Faults != step.faults {
			t.Errorf("%q gave %q and %+v", step.text, lines, f.scan.Faults)
		}
	}
}

func TestARewriteIsNoticedThoughTheFileGrewAndItsLinesEndAlike(t *testing.T) {
	line := func(id string) string { return `["` + id + strings.Repeat("=", 600) + `"]` + "\n" }
	file := func(ids string) (text string) {
		for id := range strings.SplitSeq(ids, "") {
			text += line(id)
		}
		return text
	}
	f := newFile(t, t.TempDir())
	for _, step := range []struct {
		ids             string
		read, rewritten int
	}{{"abcde", 5, 0}, {"abcdef", 1, 0}, {"abcdeFg", 7, 1}, {"AbcdeFgh", 8, 2}} {
		if lines := f.read(file(step.ids)); len(lines) != step.read || f.scan.Faults.Rewritten != step.rewritten {
			t.Errorf("%s gave %d lines and %+v", step.ids, len(lines), f.scan.Faults)
		}
	}
	if f.scan.Created.IsZero() {
		return // This file system does not date files.
	}
	time.Sleep(20 * time.Millisecond) // File times are coarse.
	if err := os.Remove(f.scan.Name); err != nil {
		t.Fatal(err)
	}
	if lines := f.read(file("AbcDeFghi")); len(lines) != 9 {
		t.Errorf("a new file of the same name gave %d lines", len(lines))
	}
}

func TestAScanIsStampedWithWhatItRead(t *testing.T) {
	f := newFile(t, t.TempDir())
	f.read("[1]\n")
	var listed deck.Transcript
	if Find(f.scan.Name, func(found deck.Transcript) { listed = found }); listed.Stamp == 0 || f.scan.Stamp != listed.Stamp {
		t.Errorf("the scan has %d and the file %d, so it would be read again from its start", f.scan.Stamp, listed.Stamp)
	}
}

func TestRecordsAppendedToATornLineAreKept(t *testing.T) {
	dir := t.TempDir()
	text := rapid.StringOf(rapid.SampledFrom([]rune(`a"\{}:`)))
	record := rapid.Custom(func(t *rapid.T) string {
		line, _ := json.Marshal(map[string]any{"inner": map[string]string{"text": text.Draw(t, "inner")}, "text": text.Draw(t, "text")})
		return string(line)
	})
	rapid.Check(t, func(t *rapid.T) {
		first, want := record.Draw(t, "first"), rapid.SliceOfN(record, 1, 2).Draw(t, "appended")
		torn := first[:rapid.IntRange(1, len(first)).Draw(t, "cut")] + rapid.SampledFrom([]string{"", "\x00\x00"}).Draw(t, "zeros")
		line := torn + strings.Join(want, "")
		if torn == first {
			want = append([]string{first}, want...)
		} else if strings.ContainsAny(torn[len(torn)-1:], ":,") {
			want = want[1:]
		}
		f := newFile(t, dir)
		got := f.read(line + "\n")[1:]
		if len(got) < len(want) || !slices.Equal(got[len(got)-len(want):], want) || f.scan.Faults != (deck.Faults{Malformed: 1}) {
			t.Fatalf("%q gave %q and %+v", line, got, f.scan.Faults)
		}
	})
	if got := salvage([]byte(`{"type":"progress","data":{"type":"assistant"}`)); got != nil {
		t.Errorf("part of a record was taken for one: %q", got)
	}
}

func TestACompressedFileIsReadWhole(t *testing.T) {
	f := newFile(t, t.TempDir())
	f.scan.Name += compressed
	for _, text := range []string{"[1]\n", "[1]\n[2]\n"} {
		if lines := f.read(string(zstd.EncodeTo(nil, []byte(text)))); !slices.Equal(lines, strings.Fields(text)) || f.scan.Faults != (deck.Faults{}) {
			t.Errorf("%q gave %q and %+v", text, lines, f.scan.Faults)
		}
	}
}

func TestAHugeLineCostsLittleMemory(t *testing.T) {
	f := newFile(t, t.TempDir())
	text := []byte(`{"text":"` + strings.Repeat(`a \"b\" \\`, 5_000_000) + `","usage":7}` + "\n[1]\n")
	if err := os.WriteFile(f.scan.Name, text, 0o600); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	var ends []string
	runtime.ReadMemStats(&before)
	f.scan.Sink = new(progress)
	err := Read(t.Context(), &f.scan, func(_ *struct{}, line []byte) error {
		ends = append(ends, string(line[max(0, len(line)-10):]))
		return Decode(line, new(any))
	})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > 8<<20 || !slices.Equal(ends, []string{`"usage":7}`, "[1]"}) || f.scan.Faults != (deck.Faults{Oversized: 1}) {
		t.Errorf("error %v, %d bytes allocated, lines ending %q, %+v", err, used, ends, f.scan.Faults)
	}
}

var awkward = rapid.StringOfN(rapid.SampledFrom([]rune("a\"\\\n\x1b数🚀_")), 1, 9, -1)

func TestSqueezingKeepsTheStartOfEveryString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(awkward, 1, 3).Draw(t, "texts")
		long := rapid.IntRange(0, len(texts)-1).Draw(t, "long")
		texts[long] = strings.Repeat("b", maxString-rapid.IntRange(0, 40).Draw(t, "room")) + strings.Repeat(texts[long], 8)
		line, _ := json.Marshal(texts)
		var s squeezer
		for piece := range slices.Chunk(line, rapid.SampledFrom([]int{1, 3, 7, 1 << 20}).Draw(t, "piece")) {
			s.add(piece)
		}
		var got []string
		if err := json.Unmarshal(s.kept, &got); err != nil || len(got) != len(texts) || !utf8.Valid(s.kept) {
			t.Fatalf("%v in …%s", err, bytes.ReplaceAll(s.kept, []byte("b"), nil))
		}
		for i, text := range texts {
			if start, cut := strings.CutSuffix(got[i], "…"); cut && (i != long || !strings.HasPrefix(text, start) || len(start) < maxString-100) || !cut && start != text {
				t.Fatalf("string %d became …%q", i, strings.TrimLeft(got[i], "b"))
			}
		}
	})
}

func TestReadingAFileAsItGrowsGivesEachLine(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var want, got []string
		for i, text := range rapid.SliceOfN(awkward, 1, 8).Draw(t, "texts") {
			line, _ := json.Marshal([]any{i, text})
			want = append(want, string(line))
		}
		f, text := newFile(t, dir), strings.Join(want, "\n")+"\n"
		for size := 0; size < len(text); {
			size = rapid.IntRange(size+1, len(text)).Draw(t, "size")
			got = append(got, f.read(text[:size])...)
		}
		if !slices.Equal(slices.Compact(got), want) || f.scan.Faults != (deck.Faults{}) {
			t.Fatalf("got %q and %+v", got, f.scan.Faults)
		}
	})
}

func TestTheFastWaysAgreeWithTheStandardLibrary(t *testing.T) {
	type record struct {
		Text  string
		Count int64
		Inner struct{ Text string }
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), awkward)
		line, _ := json.Marshal(map[string]any{
			"a" + text.Draw(t, "key"): []any{text.Draw(t, "skipped"), map[string]any{"text": nil}},
			"text":                    text.Draw(t, "text"), "count": rapid.Int64().Draw(t, "count"), "inner": map[string]string{"text": text.Draw(t, "inner")},
		})
		line = line[:rapid.SampledFrom([]int{len(line), rapid.IntRange(0, len(line)).Draw(t, "cut")}).Draw(t, "size")]
		var fast, standard record
		if failed, want := Decode(line, &fast), json.Unmarshal(line, &standard); (failed == nil) != (want == nil) || want == nil && !reflect.DeepEqual(fast, standard) {
			t.Fatalf("%s gave %+v and %v", line, fast, failed)
		}
		haystack := rapid.StringOf(rapid.SampledFrom([]rune("ab_"))).Draw(t, "haystack")
		if Holds([]byte(haystack), "ab_a") != strings.Contains(haystack, "ab_a") {
			t.Fatal("Holds differs")
		}
	})
}

func TestListFollowsLinksButNoLoop(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	err := errors.Join(
		os.WriteFile(filepath.Join(elsewhere, "a.jsonl"), nil, 0o600), os.WriteFile(filepath.Join(root, "b.json"), nil, 0o600),
		os.Symlink(elsewhere, filepath.Join(root, "project")), os.Symlink(elsewhere, filepath.Join(elsewhere, "loop")),
		os.Symlink("self.jsonl", filepath.Join(root, "self.jsonl")), os.Symlink("nowhere", filepath.Join(root, "gone.jsonl")),
	)
	var names []string
	unreadable := List(t.Context(), root, func(found deck.Transcript) { names = append(names, found.Name) })
	if err != nil || unreadable != 1 || !slices.Equal(names, []string{filepath.Join(root, "project", "a.jsonl")}) {
		t.Errorf("%v, %d unreadable, %q", err, unreadable, names)
	}
}
