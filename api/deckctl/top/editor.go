package top

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// editor holds text that is being typed. The one of Bubbles would link Lip Gloss, which slows every command's start.
type editor struct{ before, after string } // the cursor

func newEditor(text string) *editor { return &editor{before: text} }

func (e *editor) text() string { return e.before + e.after }

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (e *editor) insert(text string) error {
	text = screen.Clean(lineBreaks.Replace(text))
	if whole := e.text() + text; len(whole) > deck.MaxMessageBytes {
		return deck.Errorf(deck.TooLarge, "that would be over %d KiB; put it in a file and name that", deck.MaxMessageBytes>>10)
	}
	e.before += text
	return nil
}

func (e *editor) press(key tea.KeyPressMsg) error {
	var last, next string
	for last = range (ruler{}).glyphs(e.before) { //nolint:revive // The loop finds the last one.
	}
	for next = range (ruler{}).glyphs(e.after) {
		break
	}
	switch key.Keystroke() {
	case "left", "ctrl+b":
		e.before, e.after = strings.TrimSuffix(e.before, last), last+e.after
	case "right", "ctrl+f":
		e.before, e.after = e.before+next, e.after[len(next):]
	case "home", "ctrl+a":
		e.before, e.after = "", e.text()
	case "end", "ctrl+e":
		e.before, e.after = e.text(), ""
	case "backspace", "shift+backspace", "ctrl+h":
		e.before = strings.TrimSuffix(e.before, last)
	case "delete", "ctrl+d":
		e.after = e.after[len(next):]
	case "ctrl+u":
		e.before = ""
	case "ctrl+k":
		e.after = ""
	case "ctrl+w", "alt+backspace":
		e.before = strings.TrimRightFunc(strings.TrimRightFunc(e.before, unicode.IsSpace), func(r rune) bool { return !unicode.IsSpace(r) })
	case "ctrl+j", "alt+enter", "shift+enter":
		return e.insert("\n")
	default:
		return e.insert(key.Text)
	}
	return nil
}

// lines wrap the text, and place the cursor in it. What could hide is spelled out, since it may be a command.
func (e *editor) lines(r ruler, width int) (lines []line, x, y int) {
	var row strings.Builder
	used := 0
	finish := func() {
		lines, used = append(lines, line{plain(row.String())}), 0
		row.Reset()
	}
	write := func(text string) {
		for glyph, size := range r.glyphs(strings.ReplaceAll(screen.Reveal(text), "\t", "    ")) {
			if glyph == "\n" || used+size >= width && used > 0 {
				finish()
			}
			if glyph != "\n" {
				row.WriteString(glyph)
				used += size
			}
		}
	}
	write(e.before)
	x, y = used, len(lines)
	write(e.after)
	finish()
	return lines, x, y
}
