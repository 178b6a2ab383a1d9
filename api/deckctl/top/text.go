package top

import (
	"iter"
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

// ruler measures text as the renderer does.
type ruler struct{ method ansi.Method }

// glyphs yields the characters of a text, each with its width.
func (r ruler) glyphs(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text != "" {
			glyph, width := text[:1], 1
			if text[0] >= 0x80 || len(text) > 1 && text[1] >= 0x80 {
				glyph, width = ansi.FirstGraphemeCluster(text, r.method)
			}
			if text = text[len(glyph):]; !yield(glyph, width) {
				return
			}
		}
	}
}

func (r ruler) measure(l line) (total int) {
	for _, part := range l {
		for _, width := range r.glyphs(inert(part.Text)) {
			total += width
		}
	}
	return total
}

// cut returns as much of a line as fits, and how wide that is.
func (r ruler) cut(l line, room int) (head line, used int, whole bool) {
	head = make(line, 0, len(l)+2)
	for _, part := range l {
		text, size := inert(part.Text), 0
		for glyph, width := range r.glyphs(text) {
			if used+width > room {
				return append(head, part.Style.Of(text[:size])), used, false
			}
			used, size = used+width, size+len(glyph)
		}
		head = append(head, part.Style.Of(text))
	}
	return head, used, true
}

// fit makes a line exactly so wide, with spaces or an ellipsis.
func (r ruler) fit(l line, width int) line {
	if width <= 0 {
		return nil
	}
	head, used, whole := r.cut(l, width)
	if !whole {
		head, used, _ = r.cut(head, width-1)
		head, used = append(head, screen.Dim.Of("…")), used+1
	}
	return append(head, spaces(width-used))
}

// spread puts one text at each end of a line. The right one gives way first.
func (r ruler) spread(left, right line, width int) line {
	room := width - r.measure(right)
	if room <= r.measure(left) {
		return left
	}
	return append(r.fit(left, room), right...)
}

// fold breaks a line that is too wide, and drops nothing. Each row after the first starts with a dotted gutter.
func (r ruler) fold(l line, room int) []line {
	gutter := screen.Dim.Of("  ┊ ")
	var rows []line
	var row line
	used := 0
	for _, part := range l {
		text, start, at := inert(part.Text), 0, 0
		for glyph, width := range r.glyphs(text) {
			if used+width > room && used > 4 {
				rows, row = append(rows, append(row, part.Style.Of(text[start:at]))), line{gutter}
				start, used = at, 4
			}
			used, at = used+width, at+len(glyph)
		}
		row = append(row, part.Style.Of(text[start:]))
	}
	return append(rows, row)
}

// printed returns what deckctl's own commands would print at a width.
func (r ruler) printed(width int, write func(out *screen.Printer)) (lines []line) {
	var text strings.Builder
	out := screen.New(&text)
	out.Width, out.Colour = max(width, 1), true
	write(out)
	_ = out.Flush() // A Builder cannot fail.
	for _, l := range parse(text.String()) {
		lines = append(lines, r.fold(l, width)...)
	}
	return lines
}

// prose wraps text at its spaces.
func (r ruler) prose(text screen.Styled, width int) (lines []line) {
	for row := range strings.SplitSeq(strings.TrimSpace(screen.Clean(text.Text)), "\n") {
		for part := range strings.SplitSeq(r.method.Wrap(inert(row), max(width, 1), ""), "\n") {
			lines = append(lines, line{text.Style.Of(part)})
		}
	}
	return lines
}

// sized makes lines exactly so many.
func sized(lines []line, height int) []line {
	exact := make([]line, max(height, 0))
	copy(exact, lines)
	return exact
}

// beside puts a column of lines to the right of one that is so wide.
func (r ruler) beside(left []line, width int, between screen.Styled, right []line) []line {
	rows := sized(left, max(len(left), len(right)))
	for i, other := range sized(right, len(rows)) {
		rows[i] = append(append(r.fit(rows[i], width), between), other...)
	}
	return rows
}

// rule is a heading across a pane.
func (r ruler) rule(title, note line, width int) line {
	left := append(append(line{screen.Dim.Of("── ")}, title...), plain(" "))
	right := line{}
	if len(note) > 0 {
		right = append(append(line{plain(" ")}, note...), screen.Dim.Of(" ──"))
	}
	room := width - r.measure(right)
	if room < width/2 {
		room, right = width, nil
	}
	left = append(left, screen.Dim.Of(strings.Repeat("─", max(room-r.measure(left), 0))))
	return append(r.fit(left, room), right...)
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
