package tui

import (
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/screen"
)

// Ruler measures text as the renderer does.
type Ruler struct{ Method ansi.Method }

// Glyphs yields the characters of a text, each with its width.
func (r Ruler) Glyphs(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text != "" {
			glyph, width := text[:1], 1
			if text[0] >= 0x80 || len(text) > 1 && text[1] >= 0x80 {
				glyph, width = ansi.FirstGraphemeCluster(text, r.Method)
			}
			if text = text[len(glyph):]; !yield(glyph, width) {
				return
			}
		}
	}
}

// Simple cuts each emoji of several characters down to its first, unless the terminal has said how it measures them.
// Terminals differ on that, and columns would shift. It is not for what a person approves.
func (r Ruler) Simple(text screen.Styled) screen.Styled {
	const joiner, colourful, firstTone, lastTone = '\u200d', '\ufe0f', '\U0001f3fb', '\U0001f3ff'
	disputed := func(c rune) bool { return c == joiner || c == colourful || c >= firstTone && c <= lastTone }
	if r.Method == ansi.GraphemeWidth || !strings.ContainsFunc(text.Text, disputed) {
		return text
	}
	var kept strings.Builder
	for glyph := range r.Glyphs(text.Text) {
		if first, size := utf8.DecodeRuneInString(glyph); !unicode.IsLetter(first) && strings.ContainsFunc(glyph, disputed) {
			glyph = glyph[:size]
		}
		kept.WriteString(glyph)
	}
	return text.Style.Of(kept.String())
}

// Measure returns the width of a line.
func (r Ruler) Measure(l Line) (total int) {
	for _, part := range l {
		for _, width := range r.Glyphs(inert(part.Text)) {
			total += width
		}
	}
	return total
}

// Cut returns as much of a line as fits, and how wide that is.
func (r Ruler) Cut(l Line, room int) (head Line, used int, whole bool) {
	head = make(Line, 0, len(l)+2)
	for _, part := range l {
		text, size := inert(part.Text), 0
		for glyph, width := range r.Glyphs(text) {
			if used+width > room {
				return append(head, part.Style.Of(text[:size])), used, false
			}
			used, size = used+width, size+len(glyph)
		}
		head = append(head, part.Style.Of(text))
	}
	return head, used, true
}

// Fit makes a line exactly so wide, with spaces or an ellipsis.
func (r Ruler) Fit(l Line, width int) Line {
	if width <= 0 {
		return nil
	}
	head, used, whole := r.Cut(l, width)
	if !whole {
		head, used, _ = r.Cut(head, width-1)
		head, used = append(head, screen.Dim.Of("…")), used+1
	}
	return append(head, Spaces(width-used))
}

// Spread puts one text at each end of a line. The right one gives way first.
func (r Ruler) Spread(left, right Line, width int) Line {
	room := width - r.Measure(right)
	if room <= r.Measure(left) {
		return left
	}
	return append(r.Fit(left, room), right...)
}

// Fold breaks a line that is too wide, and drops nothing. Each row after the first starts with a dotted gutter.
func (r Ruler) Fold(l Line, room int) []Line {
	gutter := screen.Dim.Of("  ┊ ")
	var rows []Line
	var row Line
	used := 0
	for _, part := range l {
		text, start, at := inert(part.Text), 0, 0
		for glyph, width := range r.Glyphs(text) {
			if used+width > room && used > 4 {
				rows, row = append(rows, append(row, part.Style.Of(text[start:at]))), Line{gutter}
				start, used = at, 4
			}
			used, at = used+width, at+len(glyph)
		}
		row = append(row, part.Style.Of(text[start:]))
	}
	return append(rows, row)
}

// Printed returns what deckctl's own commands would print at a width.
func (r Ruler) Printed(width int, write func(out *screen.Printer)) (lines []Line) {
	var text strings.Builder
	out := screen.New(&text)
	out.Width, out.Colour = max(width, 1), true
	write(out)
	_ = out.Flush() // A Builder cannot fail.
	for _, l := range Parse(text.String()) {
		lines = append(lines, r.Fold(l, width)...)
	}
	return lines
}

// Prose wraps text at its spaces.
func (r Ruler) Prose(text screen.Styled, width int) (lines []Line) {
	for row := range strings.SplitSeq(strings.TrimSpace(screen.Clean(r.Simple(text).Text)), "\n") {
		for part := range strings.SplitSeq(r.Method.Wrap(inert(row), max(width, 1), ""), "\n") {
			lines = append(lines, Line{text.Style.Of(part)})
		}
	}
	return lines
}

// Sized makes lines exactly so many.
func Sized(lines []Line, height int) []Line {
	exact := make([]Line, max(height, 0))
	copy(exact, lines)
	return exact
}

// Beside puts a column of lines to the right of one that is so wide.
func (r Ruler) Beside(left []Line, width int, between screen.Styled, right []Line) []Line {
	rows := Sized(left, max(len(left), len(right)))
	for i, other := range Sized(right, len(rows)) {
		rows[i] = append(append(r.Fit(rows[i], width), between), other...)
	}
	return rows
}

// Rule is a heading across a pane.
func (r Ruler) Rule(title, note Line, width int) Line {
	left := Line{screen.Dim.Of("── ")}
	for _, part := range title {
		left = append(left, r.Simple(part))
	}
	left = append(left, Plain(" "))
	right := Line{}
	if len(note) > 0 {
		right = append(append(Line{Plain(" ")}, note...), screen.Dim.Of(" ──"))
	}
	room := width - r.Measure(right)
	if room < width/2 {
		room, right = width, nil
	}
	left = append(left, screen.Dim.Of(strings.Repeat("─", max(room-r.Measure(left), 0))))
	return append(r.Fit(left, room), right...)
}

// Offer adds to a row what still fits in it.
func (r Ruler) Offer(row, more Line, width int) Line {
	if r.Measure(row)+r.Measure(more) >= width {
		return row
	}
	return append(row, more...)
}

// Wrap breaks a line at its spaces, beside wide characters, or else where it must.
func (r Ruler) Wrap(l Line, width int) (rows []Line) {
	type cell struct {
		screen.Styled
		width int
	}
	var cells []cell
	finish := func(count int) {
		var row Line
		for _, c := range cells[:count] {
			if last := len(row) - 1; last >= 0 && row[last].Style == c.Style {
				row[last].Text += c.Text
			} else {
				row = append(row, c.Styled)
			}
		}
		rows, cells = append(rows, row), cells[count:]
	}
	used, gap := 0, 0 // gap is where the row may break
	for _, part := range l {
		for glyph, size := range r.Glyphs(inert(r.Simple(part).Text)) {
			if glyph == " " && (used >= width || len(cells) == 0 && len(rows) > 0) {
				gap = len(cells)
				continue
			}
			if size > 1 {
				gap = len(cells)
			}
			for used+size > width && len(cells) > 0 {
				count := cmp.Or(gap, len(cells))
				for _, c := range cells[:count] {
					used -= c.width
				}
				finish(count)
				gap = 0
			}
			if cells, used = append(cells, cell{part.Style.Of(glyph), size}), used+size; glyph == " " {
				gap = len(cells)
			}
		}
	}
	finish(len(cells))
	return rows
}
