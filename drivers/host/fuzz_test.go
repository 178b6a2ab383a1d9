package host

import (
	"strings"
	"testing"
)

func FuzzAScreenKeepsToItsRows(f *testing.F) {
	f.Add("old\r\n\x1b[31mred  \x1b[m\r\n\x1b]8;;file:///a\x1b\\link\x1b(B\r\x1b[?25h\x1b[2;5H", uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, text string, lines, scrollback uint8) {
		screen, err := kittyWindow{Lines: int(lines) + 1}.screen(text, int(scrollback))
		if err != nil {
			return
		}
		rows := strings.Split(screen.Text, "\n")
		if len(rows) > screen.Rows+int(scrollback) || strings.Contains(screen.Text+"\n", " \n") {
			t.Errorf("%d rows and %d of scrollback give %q", screen.Rows, scrollback, rows)
		}
		if styled := strings.Count(screen.Styled, "\n") + 1; styled != len(rows) {
			t.Errorf("there are %d rows with colours, and %d without", styled, len(rows))
		}
	})
}
