package top

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/screen"
)

// line is one row of the screen. Its texts may be anybody's, since only ruler.fit and paint turn it into output.
type line []screen.Styled

// The styles that only the dashboard has. Unlike colours, they also show under NO_COLOR.
const (
	reverse   screen.Style = "7"
	underline screen.Style = "4"
)

func plain(text string) screen.Styled { return screen.Styled{Text: text} }

func spaces(count int) screen.Styled { return plain(strings.Repeat(" ", max(count, 0))) }

// with adds a style to all of a line.
func (l line) with(style screen.Style) line {
	styled := make(line, len(l))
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

// paint makes output of lines.
func paint(lines []line) string {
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

// parse reads coloured text, such as a terminal's screen. It keeps the colours, and no other sequence.
func parse(text string) (lines []line) {
	var pen uv.Style
	var style screen.Style
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	for row := range strings.Lines(text) {
		var l line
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

// memo keeps lines that are dear to make, for as long as their source and width stay.
type memo struct {
	source any
	width  int
	lines  []line
}

type memos struct{ request, reply, timeline, screen memo }

func (c *memo) get(source any, width int, build func() []line) []line {
	if c.source != source || c.width != width {
		*c = memo{source, width, build()}
	}
	return c.lines
}
