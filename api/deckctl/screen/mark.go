package screen

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

const marked Style = "1;33"

// Snippet prints one quoted line with some parts marked: in colour, or else between « and ». A pipe gets it unmarked.
func (p *Printer) Snippet(text string, parts []string) {
	text = Line(text)
	marks := make([]bool, len(text))
	for _, part := range parts {
		part = Line(part)
		for at := 0; part != "" && at < len(text); at++ {
			if strings.HasPrefix(text[at:], part) {
				for i := range len(part) {
					marks[at+i] = true
				}
			}
		}
	}
	if p.Terminal() && !p.Colour {
		text, marks = joinRuns(text, marks, func(run string) string { return "«" + run + "»" }), nil
	}
	gutter := "  │ "
	for _, line := range wrap(text, p.Width-runewidth.StringWidth(gutter)) {
		if p.Colour {
			line, marks = joinRuns(line, marks, func(run string) string { return p.paint(marked, run) }), marks[len(line):]
		}
		_, _ = p.out.WriteString(p.paint(Dim, gutter) + line + "\n")
		gutter = "  ┊ "
	}
}

// joinRuns returns text with mark applied to each run of marked bytes.
func joinRuns(text string, marks []bool, mark func(string) string) string {
	var joined strings.Builder
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && marks[end] == marks[start] {
			end++
		}
		if marks[start] {
			joined.WriteString(mark(text[start:end]))
		} else {
			joined.WriteString(text[start:end])
		}
	}
	return joined.String()
}
