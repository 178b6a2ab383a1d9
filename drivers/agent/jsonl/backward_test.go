package jsonl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"deckd/actors/deck"
)

func TestPagesReadBackwardsGiveEachLineOnce(t *testing.T) {
	dir := t.TempDir()
	packer, _ := zstd.NewWriter(nil)
	rapid.Check(t, func(t *rapid.T) {
		var want []string
		for i, length := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 9, backwardStep - 2, backwardStep - 1, backwardStep, 2*backwardStep + 1}), 0, 6).Draw(t, "lengths") {
			want = append(want, strings.Repeat(string(rune('a'+i)), length))
		}
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(t, "ending")
		path, text := filepath.Join(dir, "a.jsonl"), []byte(strings.Join(want, ending)+rapid.SampledFrom([]string{"", ending}).Draw(t, "last"))
		if rapid.Bool().Draw(t, "compressed") {
			path, text = path+compressed, packer.EncodeAll(text, nil)
		}
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		var got []string
		for before, first := int64(0), true; first || before > 0; first = false {
			left := rapid.IntRange(1, 4).Draw(t, "page")
			if err := Backward(t.Context(), path, before, func(line []byte, offset int64) error {
				got, before, left = slices.Insert(got, 0, string(line)), offset, left-1
				if left == 0 {
					return ErrEnough
				}
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %.4q, want %.4q", got, want)
		}
	})
}

func TestReadingBackwardsSalvagesRecordsAndRefusesBadOffsets(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(path, []byte(`{"n":1}`+"\n"+`{"n":"to{"n":2}{"n":3}`+"\n"+`{"n":4`), 0o600); err != nil {
		t.Fatal(err)
	}
	var got []int
	use := func(line []byte, _ int64) error {
		var record struct{ N int }
		err := json.Unmarshal(line, &record)
		if err == nil {
			got = append(got, record.N)
		}
		return err
	}
	if err := Backward(t.Context(), path, 0, use); err != nil || !slices.Equal(got, []int{3, 2, 1}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, offset := range []int64{-1, 3, 1 << 40} {
		if err := Backward(t.Context(), path, offset, use); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("offset %d: %v", offset, err)
		}
	}
}
