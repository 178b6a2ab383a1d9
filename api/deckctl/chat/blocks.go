package chat

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/chat/markdown"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

// How many rows of each kind of text are printed unasked.
const (
	promptRows   = 20
	thinkingRows = 3
	commandRows  = 6
	diffRows     = 20
	outputRows   = 5
	noticeRows   = 30
)

// room leaves the last column free, where terminals differ on wrapping.
func (m *model) room() int { return max(m.Width-1, 8) }

// blockLines show a block; of a reply, the given part.
func (m *model) blockLines(e *entry, part string) []tui.Line { return m.layBlock(e, part, false) }

// layBlock indents all of an agent's text, so that none of it can pass for a prompt or a card.
func (m *model) layBlock(e *entry, part string, whole bool) (lines []tui.Line) {
	width := m.room() - 2
	clip := func(lines []tui.Line, rows int) []tui.Line {
		if whole || len(lines) <= rows+1 {
			return lines
		}
		m.folded = e
		tail := rows / 3
		more := m.Fit(tui.Line{screen.Dim.Of(fmt.Sprintf("… %d more lines (Ctrl-O)", len(lines)-rows))}, min(width-2, 28))
		return slices.Concat(lines[:rows-tail], []tui.Line{more}, lines[len(lines)-tail:])
	}
	mark := tui.Spaces(2)
	switch e.Kind {
	case deck.UserBlock:
		mark, lines = (screen.Bold + ";" + screen.Cyan).Of("> "), clip(m.paragraphs(screen.Bold, e.Text, width), promptRows)
	case deck.ReplyBlock:
		if lines = markdown.Lines(m.Ruler, part, width); e.printed == "" {
			mark = tui.Plain("● ")
		}
	case deck.ThinkingBlock:
		mark, lines = screen.Dim.Of("∴ "), clip(m.paragraphs(screen.Dim+";"+tui.Italic, e.Text, width), thinkingRows)
	case deck.ErrorBlock:
		mark, lines = (screen.Bold + ";" + screen.Red).Of("✗ "), m.paragraphs(screen.Red, e.Text, width)
	case deck.ToolBlock:
		mark, lines = toolMark(e.Block), m.toolLines(e.Tool, width, clip)
	default:
		mark, lines = screen.Dim.Of("· "), clip(m.paragraphs(screen.Dim, e.Text, width), noticeRows)
	}
	for _, media := range e.Media {
		lines = append(lines, m.Wrap(tui.Line{screen.Dim.Of("[" + media.Type + "] " + cli.Tilde(media.Path))}, width)...)
	}
	return tui.Hang(mark, tui.Spaces(2), lines)
}

func (m *model) paragraphs(style screen.Style, text string, width int) (lines []tui.Line) {
	for row := range strings.Lines(strings.Trim(screen.Clean(text), "\n")) {
		lines = append(lines, m.Wrap(tui.Line{style.Of(strings.TrimSuffix(row, "\n"))}, width)...)
	}
	return lines
}

func toolMark(block deck.Block) screen.Styled {
	switch {
	case block.Open:
		return screen.Cyan.Of("○ ")
	case block.Tool.Result == deck.Succeeded:
		return screen.Green.Of("✓ ")
	case block.Tool.Result == deck.Failed:
		return screen.Red.Of("✗ ")
	}
	return screen.Yellow.Of("⊘ ")
}

func (m *model) toolLines(tool deck.ToolCard, width int, clip func([]tui.Line, int) []tui.Line) []tui.Line {
	quote := func(lines []tui.Line, rows int) []tui.Line {
		return tui.Hang(screen.Dim.Of("│ "), screen.Dim.Of("│ "), clip(lines, rows))
	}
	// In a command or a diff, a break that the width makes has to show as one.
	exact := func(text string, styleOf func(string) screen.Style) (lines []tui.Line) {
		for row := range strings.Lines(strings.Trim(screen.Clean(text), "\n")) {
			lines = append(lines, m.Fold(tui.Line{styleOf(row).Of(strings.TrimSuffix(row, "\n"))}, width-2)...)
		}
		return lines
	}
	output := m.paragraphs(screen.Dim, tool.Output, width-2)
	summary := strings.TrimPrefix(cmp.Or(tool.Command, tool.Summary), m.chat.Cwd+string(filepath.Separator))
	head := tui.Line{screen.Bold.Of(screen.Line(tool.Name))}
	var body []tui.Line
	if tool.Command != "" && strings.Contains(strings.TrimSpace(summary), "\n") {
		body = quote(exact(summary, func(string) screen.Style { return screen.Plain }), commandRows)
	} else {
		head = append(head, tui.Plain(" "+screen.Line(summary)))
	}
	if tool.Result == deck.NotRun {
		head = append(head, screen.Yellow.Of(" (not run)"))
	}
	switch {
	case tool.Diff != "" && tool.Result != deck.Failed && tool.Result != deck.NotRun:
		body = append(body, quote(exact(hunks(tool.Diff), screen.DiffStyle), diffRows)...)
	case tool.Activity == deck.Reading && tool.Command == "" && tool.Result == deck.Succeeded:
		body = append(body, quote(output, 1)...)
	case summary == "":
		body = quote(m.paragraphs(screen.Plain, tool.Input, width-2), commandRows)
		fallthrough
	default:
		body = append(body, quote(output, outputRows)...)
	}
	return append(clip(m.Wrap(head, width), commandRows), body...)
}

// hunks drops the header of a diff of one file, which the card names already.
func hunks(diff string) string {
	if rows := strings.SplitN(diff, "\n", 3); len(rows) == 3 && strings.HasPrefix(rows[0], "--- ") && strings.HasPrefix(rows[1], "+++ ") && !strings.Contains(rows[2], "\n+++ ") {
		return rows[2]
	}
	return diff
}

// unfold prints the last block that was cut short, whole.
func (m *model) unfold() {
	if m.folded == nil {
		m.Say("Nothing is cut short.")
		return
	}
	m.print(m.layBlock(m.folded, "", true))
}
