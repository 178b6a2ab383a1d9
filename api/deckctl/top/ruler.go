package top

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/screen"
)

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

// simple cuts each emoji of several characters down to its first, unless the terminal has said how it measures them.
// Terminals differ on that, and columns would shift. It is not for what a person approves.
func (r ruler) simple(text screen.Styled) screen.Styled {
	const joiner, colourful, firstTone, lastTone = '\u200d', '\ufe0f', '\U0001f3fb', '\U0001f3ff'
	disputed := func(c rune) bool { return c == joiner || c == colourful || c >= firstTone && c <= lastTone }
	if r.method == ansi.GraphemeWidth || !strings.ContainsFunc(text.Text, disputed) {
		return text
	}
	var kept strings.Builder
	for glyph := range r.glyphs(text.Text) {
		if first, size := utf8.DecodeRuneInString(glyph); !unicode.IsLetter(first) && strings.ContainsFunc(glyph, disputed) {
			glyph = glyph[:size]
		}
		kept.WriteString(glyph)
	}
	return text.Style.Of(kept.String())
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
	for row := range strings.SplitSeq(strings.TrimSpace(screen.Clean(r.simple(text).Text)), "\n") {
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
	left := line{screen.Dim.Of("── ")}
	for _, part := range title {
		left = append(left, r.simple(part))
	}
	left = append(left, plain(" "))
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
