package tui

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/screen"
)

// Line is one row of the screen. Its texts may be anybody's, since only Ruler.Fit and Paint turn it into output.
type Line []screen.Styled

// The styles that only a program that fills the screen has. Unlike colours, they also show under NO_COLOR.
const (
	Reverse   screen.Style = "7"
	Underline screen.Style = "4"
	Italic    screen.Style = "3"
	Struck    screen.Style = "9"
)

// Plain is text without a style.
func Plain(text string) screen.Styled { return screen.Styled{Text: text} }

// Spaces are so many blanks.
func Spaces(count int) screen.Styled { return Plain(strings.Repeat(" ", max(count, 0))) }

// With adds a style to all of a line.
func (l Line) With(style screen.Style) Line {
	styled := make(Line, len(l))
	for i, part := range l {
		styled[i] = screen.Style(strings.TrimPrefix(string(part.Style+";"+style), ";")).Of(part.Text)
	}
	return styled
}

var flatten = strings.NewReplacer("\n", " ", "\t", "    ")

func inert(text string) string {
	if text = screen.Clean(text); strings.ContainsAny(text, "\n\t") {
		return flatten.Replace(text)
	}
	return text
}

// Paint makes output of lines.
func Paint(lines []Line) string {
	var out strings.Builder
	for i, l := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, part := range l {
			// Even a plain part gets a sequence, so that it cannot join the one before into a wider glyph.
			if part.Text != "" {
				out.WriteString("\x1b[0")
				if part.Style != screen.Plain {
					out.WriteString(";" + string(part.Style))
				}
				out.WriteString("m" + inert(part.Text))
			}
		}
		out.WriteString(ansi.ResetStyle)
	}
	return out.String()
}

// Parse reads coloured text, such as a terminal's screen. It keeps the colours, and no other sequence.
func Parse(text string) (lines []Line) {
	var pen uv.Style
	var style screen.Style
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	for row := range strings.Lines(text) {
		var l Line
		for row = strings.TrimSuffix(row, "\n"); row != ""; {
			size := strings.IndexByte(row, ansi.ESC)
			if size < 0 {
				size = len(row)
			}
			if size > 0 {
				l = append(l, style.Of(row[:size]))
			} else {
				var sequence string
				sequence, _, size, _ = ansi.DecodeSequence(row, ansi.NormalState, parser)
				if size = max(size, 1); ansi.HasCsiPrefix(sequence) && parser.Command() == 'm' {
					uv.ReadStyle(parser.Params(), &pen)
					style = screen.Style(strings.Trim(pen.String(), "\x1b[m"))
				}
			}
			row = row[size:]
		}
		lines = append(lines, l)
	}
	return lines
}

// Memo keeps lines that are dear to make, for as long as their source and width stay.
type Memo struct {
	source any
	width  int
	lines  []Line
}

// Get returns the kept lines, or builds them.
func (c *Memo) Get(source any, width int, build func() []Line) []Line {
	if c.source != source || c.width != width {
		*c = Memo{source, width, build()}
	}
	return c.lines
}

// Indent moves lines one column to the right.
func Indent(lines []Line) []Line { return Hang(Spaces(1), Spaces(1), lines) }

// Marker starts a row of a list.
func Marker(selected bool) screen.Styled {
	if selected {
		return screen.Cyan.Of("▌")
	}
	return Spaces(1)
}

// Highlight makes the selected row of a list stand out.
func Highlight(l Line, selected bool) Line {
	if !selected {
		return l
	}
	for i := range l {
		if l[i].Style == screen.Dim {
			l[i].Style = screen.Plain
		}
	}
	return l.With(screen.Bold)
}

// Window moves the first row of a list no more than it takes to show the selected one.
func Window(top, selected, rows, length int) int {
	if selected >= 0 {
		top = max(min(top, selected), selected-rows+1)
	}
	return max(min(top, length-rows), 0)
}

// Hang puts a mark before the first of some lines, and another before the rest.
func Hang(first, rest screen.Styled, lines []Line) []Line {
	hung := make([]Line, len(lines))
	for i, l := range lines {
		hung[i], first = append(Line{first}, l...), rest
	}
	return hung
}
