// Package screen holds what the agents' screen readers share.
//
// An agent indents all that it quotes of models, tools and people. So only its own furniture
// starts at the left edge, and whatever has the keyboard lies below all that it quotes.
package screen

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"deckd/actors/deck"
)

// Row is one line of a screen, without its trailing blanks.
type Row struct {
	Text string
	// Lit is Text with blanks for what is dim, as placeholders and suggestions are.
	Lit string
}

// Indent counts the blanks that the row starts with.
func (r Row) Indent() int { return len(r.Text) - len(strings.TrimLeft(r.Text, " ")) }

// AtEdge reports whether the row starts in the first column.
func (r Row) AtEdge() bool { return r.Text != "" && r.Text[0] != ' ' }

// IsRule reports whether the row is a line from the left edge, which may carry a label.
func (r Row) IsRule() bool {
	for _, stroke := range []string{"─", "▔"} {
		if strings.HasPrefix(r.Text, stroke+stroke) && strings.HasSuffix(r.Text, stroke) {
			return true
		}
	}
	return false
}

// Rows returns the screen's lines down to the last that has any text.
func Rows(s deck.Screen) (rows []Row) {
	var pen pen
	for line := range strings.SplitSeq(cmp.Or(s.Styled, s.Text), "\n") {
		rows = append(rows, pen.draw(line))
	}
	for len(rows) > 0 && rows[len(rows)-1].Text == "" {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// Join returns the rows' texts, trimmed, on one line.
func Join(rows []Row) string {
	var words []string
	for _, row := range rows {
		words = append(words, strings.Fields(row.Text)...)
	}
	return strings.Join(words, " ")
}

// Last returns the index of the last row that matches, or -1.
func Last(rows []Row, matches func(Row) bool) int {
	i := len(rows) - 1
	for i >= 0 && !matches(rows[i]) {
		i--
	}
	return i
}

// Spins reports whether a title starts with a spinner.
func Spins(title string) bool {
	first, _ := utf8.DecodeRuneInString(title)
	return unicode.Is(unicode.Braille, first) || first >= '◐' && first <= '◓'
}

// pen is the style in force, which runs on from line to line.
type pen struct{ dim, inverse bool }

func (p *pen) draw(line string) Row {
	var text, lit []rune
	caret := -1 // A drawn cursor takes the place of a placeholder's first letter.
	for line != "" {
		if line[0] == '\x1b' {
			line = p.escape(line[1:])
			continue
		}
		r, size := utf8.DecodeRuneInString(line)
		line, text = line[size:], append(text, r)
		switch {
		case unicode.IsSpace(r):
		case p.dim:
			if r = ' '; caret >= 0 {
				lit[caret] = ' '
			}
		case p.inverse:
			caret = len(lit)
		default:
			caret = -1
		}
		lit = append(lit, r)
	}
	return Row{strings.TrimRightFunc(string(text), unicode.IsSpace), strings.TrimRightFunc(string(lit), unicode.IsSpace)}
}

// escape takes one sequence, and returns what follows it.
func (p *pen) escape(line string) string {
	if strings.HasPrefix(line, "]") { // A hyperlink, whose ending then counts as a sequence of its own.
		if end := strings.IndexAny(line, "\a\x1b"); end >= 0 {
			return strings.TrimPrefix(line[end:], "\a")
		}
		return ""
	}
	rest, isCSI := strings.CutPrefix(line, "[")
	end := strings.IndexFunc(rest, func(r rune) bool { return r >= '@' && r <= '~' })
	if end < 0 {
		return ""
	}
	if isCSI && rest[end] == 'm' {
		p.set(strings.Split(rest[:end], ";"))
	}
	return rest[end+1:]
}

func (p *pen) set(codes []string) {
	for i := 0; i < len(codes); i++ {
		switch code := codes[i]; code {
		case "", "0":
			*p = pen{}
		case "2", "22":
			p.dim = code == "2"
		case "7", "27":
			p.inverse = code == "7"
		case "38", "48", "58": // A colour, by its number or as red, green and blue.
			if i += 2; i <= len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
}
