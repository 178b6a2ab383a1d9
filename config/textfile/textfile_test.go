package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func FuzzEachWayToSaveGivesTheSameText(f *testing.F) {
	for _, seed := range []string{"", "a", "Größe\r\n\t登录 🙂\n", " spaced \n\n", "Gr\xf6\xdfe", "a\x00", strings.Repeat("é", 600)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const limit = 1 << 10
		got, err := Read("it", strings.NewReader(text), limit)
		if err == nil && (len(got) > limit || !utf8.ValidString(got) || strings.ContainsRune(got, 0)) {
			t.Fatalf("%q was taken for text", got)
		}
		if !utf8.ValidString(text) {
			return
		}
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + text)
		for _, saved := range []string{"\ufeff" + text, little, big} {
			got, err := Read("it", iotest.OneByteReader(strings.NewReader(saved)), limit)
			if fits := len(text) <= limit && !strings.ContainsRune(text, 0); fits != (err == nil) || fits && got != text {
				t.Fatalf("%q reads as %q (%v)", saved, got, err)
			}
		}
	})
}

func TestARefusalNamesItsCause(t *testing.T) {
	for saved, want := range map[string]string{
		"a\r\nb\r\nGr\xf6\xdfe":  "it is not UTF-8 text in line 3",
		"a\x00b\x00":             "it is binary, or UTF-16 without a byte-order mark",
		strings.Repeat("é", 513): "it is over 1 KiB",
	} {
		if _, err := Read("it", strings.NewReader(saved), 1<<10); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := ReadFile("it", filepath.Join(t.TempDir(), "hunter2"), 1<<10)
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a missing file gives %v", err)
	}
}
