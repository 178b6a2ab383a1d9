package projects

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAnOpeningIsOneLineWhateverEndsTheLines(f *testing.F) {
	f.Add("---\na: b\n---\nTitle\n===\n<!--\n-->\n```\nx\n```\n> It works\nwell.\n\nMore.")
	f.Fuzz(func(t *testing.T, text string) {
		got := opening(text)
		if len(got) > paragraphBytes || strings.ContainsAny(got, "\r\n\x00") || opening(strings.ReplaceAll(text, "\n", "\r\n")) != got {
			t.Errorf("it opens with %q", got)
		}
	})
}

func TestAReadmeMayBeSavedAsWindowsDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "README.md")
	for _, saved := range []string{"\ufeff# A\r\nIt", "\xff\xfeI\x00t\x00"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil || opening(start(path)) != "It" {
			t.Errorf("%q opens with %q (%v)", saved, opening(start(path)), err)
		}
	}
}
