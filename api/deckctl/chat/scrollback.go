package chat

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"deckd/actors/deck"
	"deckd/api/deckctl/tui"
)

// scrollback holds finished lines until the terminal has them.
type scrollback struct {
	waiting    []tui.Line
	due        bool
	prints     int
	afterPrint tea.Cmd // runs once nothing waits
	folded     *entry  // the last block that was cut short
}

// printDue asks printWhenDue for the next lines.
type printDue struct{}

// print adds a paragraph to the scrollback.
func (m *model) print(lines []tui.Line) {
	if len(lines) > 0 {
		m.waiting = append(append(m.waiting, nil), lines...)
	}
}

func (m *model) note(text string) {
	m.print(m.blockLines(&entry{Block: deck.Block{Kind: deck.NoticeBlock, Text: text}}, ""))
}

func (m *model) schedulePrint() {
	switch {
	case m.due:
	case len(m.waiting) > 0:
		m.due = true
		m.Cmds = append(m.Cmds, func() tea.Msg { return printDue{} })
	case m.afterPrint != nil:
		m.Cmds, m.afterPrint = append(m.Cmds, m.afterPrint), nil
	}
}

// printWhenDue is a filter, since only that sees the frame as it is when the lines are printed:
// Bubble Tea garbles the screen if the two together are higher than it.
func printWhenDue(program tea.Model, msg tea.Msg) tea.Msg {
	if _, due := msg.(printDue); !due {
		return msg
	}
	return tea.Println(program.(*model).nextPrint())()
}

func (m *model) nextPrint() string {
	count := min(len(m.waiting), max(m.Height-strings.Count(m.frame.Content, "\n")-1, 1))
	lines := m.waiting[:count]
	m.waiting, m.due = m.waiting[count:], false
	m.prints++
	text := tui.Paint(lines)
	if m.Colour {
		return text
	}
	var plain strings.Builder
	_, _ = (&colorprofile.Writer{Forward: &plain, Profile: colorprofile.ASCII}).WriteString(text) // A Builder cannot fail.
	return plain.String()
}
