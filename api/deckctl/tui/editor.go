package tui

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// Editor holds text that is being typed. The one of Bubbles would link Lip Gloss, which slows every command's start.
type Editor struct {
	Before, After string // the cursor
	killed        string
}

// NewEditor puts the cursor after a text.
func NewEditor(text string) *Editor { return &Editor{Before: text} }

// Text is all that it holds.
func (e *Editor) Text() string { return e.Before + e.After }

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Insert adds text at the cursor.
func (e *Editor) Insert(text string) error {
	text = screen.Clean(lineBreaks.Replace(text))
	if len(e.Before)+len(text)+len(e.After) > deck.MaxMessageBytes {
		return deck.Errorf(deck.TooLarge, "that would be over %d KiB; put it in a file and name that", deck.MaxMessageBytes>>10)
	}
	e.Before += text
	return nil
}

// Press takes a key as readline does.
func (e *Editor) Press(key tea.KeyPressMsg) error {
	at := len(e.Before)
	switch key.Keystroke() {
	case "left", "ctrl+b":
		e.moveTo(e.lastGlyph())
	case "right", "ctrl+f":
		e.moveTo(e.nextGlyph())
	case "alt+b", "alt+left", "ctrl+left":
		e.moveTo(e.wordStart(breaksWord))
	case "alt+f", "alt+right", "ctrl+right":
		e.moveTo(e.wordEnd())
	case "home", "ctrl+a":
		e.moveTo(e.lineStart())
	case "end", "ctrl+e":
		e.moveTo(e.lineEnd())
	case "backspace", "shift+backspace", "ctrl+h":
		e.Before = e.Before[:e.lastGlyph()]
	case "delete", "ctrl+d":
		e.After = e.After[e.nextGlyph()-at:]
	case "ctrl+u":
		e.kill(min(e.lineStart(), e.lastGlyph()), at)
	case "ctrl+k":
		e.kill(at, max(e.lineEnd(), e.nextGlyph()))
	case "ctrl+w":
		e.kill(e.wordStart(unicode.IsSpace), at)
	case "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(breaksWord), at)
	case "alt+d":
		e.kill(at, e.wordEnd())
	case "ctrl+y":
		return e.Insert(e.killed)
	case "ctrl+j", "alt+enter", "shift+enter":
		return e.Insert("\n")
	default:
		return e.Insert(key.Text)
	}
	return nil
}

// Climb moves the cursor a line up or down, and reports whether there is one.
func (e *Editor) Climb(up bool) bool {
	column := Ruler{}.Measure(Line{Plain(e.Before[e.lineStart():])})
	switch {
	case up && e.lineStart() > 0:
		e.moveTo(e.lineStart() - 1)
		e.moveTo(e.lineStart())
	case !up && strings.Contains(e.After, "\n"):
		e.moveTo(e.lineEnd() + 1)
	default:
		return false
	}
	at := len(e.Before)
	for glyph, width := range (Ruler{}).Glyphs(e.After) {
		if column -= width; column < 0 || glyph == "\n" {
			break
		}
		at += len(glyph)
	}
	e.moveTo(at)
	return true
}

func (e *Editor) moveTo(at int) {
	text := e.Text()
	e.Before, e.After = text[:at], text[at:]
}

func (e *Editor) kill(from, to int) {
	if text := e.Text(); from < to {
		e.Before, e.killed, e.After = text[:from], text[from:to], text[to:]
	}
}

func (e *Editor) lastGlyph() (at int) {
	for glyph := range (Ruler{}).Glyphs(e.Before) {
		if at+len(glyph) < len(e.Before) {
			at += len(glyph)
		}
	}
	return at
}

func (e *Editor) nextGlyph() int {
	for glyph := range (Ruler{}).Glyphs(e.After) {
		return len(e.Before) + len(glyph)
	}
	return len(e.Before)
}

func (e *Editor) lineStart() int { return strings.LastIndexByte(e.Before, '\n') + 1 }

func (e *Editor) lineEnd() int {
	rest, _, _ := strings.Cut(e.After, "\n")
	return len(e.Before) + len(rest)
}

func breaksWord(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func (e *Editor) wordStart(breaks func(rune) bool) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.Before, breaks), func(r rune) bool { return !breaks(r) }))
}

func (e *Editor) wordEnd() int {
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(e.After, breaksWord), func(r rune) bool { return !breaksWord(r) })
	return len(e.Before) + len(e.After) - len(rest)
}

// Lines wrap the text, and place the cursor in it. What could hide is spelled out, since it may be a command.
func (e *Editor) Lines(r Ruler, width int) (lines []Line, x, y int) {
	var row strings.Builder
	used := 0
	finish := func() {
		lines, used = append(lines, Line{Plain(row.String())}), 0
		row.Reset()
	}
	write := func(text string) {
		for glyph, size := range r.Glyphs(strings.ReplaceAll(screen.Reveal(text), "\t", "    ")) {
			if glyph == "\n" || used+size >= width && used > 0 {
				finish()
			}
			if glyph != "\n" {
				row.WriteString(glyph)
				used += size
			}
		}
	}
	write(e.Before)
	x, y = used, len(lines)
	write(e.After)
	finish()
	return lines, x, y
}
