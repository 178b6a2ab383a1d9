package tui

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzAScreenKeepsOnlyItsColours(f *testing.F) {
	for _, seed := range []string{"\x1b[1;38;2;1;2;3ma\n\x1b[4:3mb\x1b[m", "\x1b]8;;x\x1b\\a\x1b[2J\x1bP1\x1b", "登录\t🙂\u200d\xff\r"} {
		f.Add(seed, uint8(3))
	}
	colour := regexp.MustCompile("\x1b\\[[0-9;:]*m")
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		for _, line := range Parse(text) {
			plain := colour.ReplaceAllString(Paint([]Line{Ruler{}.Fit(line, int(width))}), "")
			if !utf8.ValidString(plain) || strings.ContainsFunc(plain, unicode.IsControl) {
				t.Errorf("a row is %q", plain)
			}
		}
	})
}
