package screen

import (
	"bytes"
	"encoding/csv"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"a \x1b[31mb\x1b]0;c\a\r\n\td", "\u202e\u0085\xff\x9b", " =1+1", "登录 登录登录 a-long-word-here", "\x1b\x1b[[2J"} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		clean := Clean(text)
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean+Reveal(text), steers) || Clean(clean) != clean || strings.ContainsAny(RevealLine(text), "\n\t") {
			t.Errorf("it is cleaned to %q and revealed as %q", clean, Reveal(text))
		}
		line := Line(text)
		if parts := wrap(line, int(room)); strings.Join(parts, "") != line {
			t.Errorf("%q wraps as %q", line, parts)
		}
		var sheet bytes.Buffer
		out := New(&sheet)
		err := errors.Join(out.CSV([][]string{{"a", text}}), out.Flush())
		cells, unread := csv.NewReader(&sheet).Read()
		if err != nil || unread != nil || len(cells) != 2 || strings.IndexAny(strings.TrimSpace(cells[1]), "=+-@") == 0 {
			t.Errorf("a spreadsheet gets %q (%v, %v)", cells, err, unread)
		}
	})
}
