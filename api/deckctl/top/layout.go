package top

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

const (
	// wideFrom is the width from which panes stand side by side.
	wideFrom = 120
	// detailRows hold a heading and a critter.
	detailRows = 11
	// leastWidth still holds a gutter and the widest character, so that no part of a request is cut off.
	leastWidth, leastHeight = 16, 4
)

// drawn is what the last layout found out.
type drawn struct {
	listTop int    // the first row of the list on the screen
	request string // the request whose card was in it
}

func (m *model) draw() {
	m.drawn = drawn{listTop: m.drawn.listTop}
	lines, cursor := m.layout()
	if m.drawn.request == "" {
		m.Card = tui.Card{} // What leaves the screen has to be read again.
	}
	for i := range lines {
		lines[i] = m.Fit(lines[i], m.Width)
	}
	m.frame = tea.View{Content: tui.Paint(lines), AltScreen: true, Cursor: cursor, WindowTitle: "deckd"}
	if len(m.inbox) > 0 {
		m.frame.WindowTitle = fmt.Sprintf("(%d) deckd", len(m.inbox))
	}
}

func (m *model) layout() (lines []tui.Line, cursor *tea.Cursor) {
	if m.Width < leastWidth || m.Height < leastHeight {
		return tui.Sized([]tui.Line{{tui.Plain(fmt.Sprintf("inbox %d", len(m.inbox)))}}, m.Height), nil
	}
	lines = append([]tui.Line{m.header()}, m.banners()...)
	lines = lines[:min(len(lines), m.Height/3)]
	foot := m.RemarkLines() // A remark covers the keys, so that nothing moves for a short one.
	foot = tui.Sized(foot, min(max(len(foot), 1), m.Height/4))
	room := m.Height - len(lines) - len(foot)
	var asking []tui.Line
	if m.Prompt != nil {
		asking, cursor = m.PromptLines(min(room, max(room*2/3, 2)))
		room -= len(asking)
	}
	lines = append(lines, tui.Sized(m.body(room), room)...)
	if m.Remark.Text == "" {
		foot[0] = m.hints() // Only now is it known what the keys can act on.
	}
	if cursor != nil {
		cursor.Y += len(lines)
	}
	return slices.Concat(lines, asking, foot), cursor
}

func (m *model) body(height int) []tui.Line {
	switch m.view {
	case feedView:
		return m.Scrolled(m.feedLines(m.Width, feedLength), height)
	case usageView:
		return m.Scrolled(m.usageLines(m.Width), height)
	case helpView:
		return m.Scrolled(m.helpLines(), height)
	case followView:
		return m.followLines(height)
	case inboxView:
		if len(m.inbox) == 0 && m.Prompt == nil {
			return m.empty("Nothing needs you.")
		}
		list := m.inboxLines(m.Width, min(len(m.inbox), max(height/4, 1), height), true)
		return append(list, m.detailLines(m.Width, height-len(list), true)...)
	default:
		return m.boardLines(height)
	}
}

func (m *model) empty(text string) []tui.Line {
	lines := []tui.Line{nil}
	for _, l := range m.Prose(screen.Dim.Of(text), m.Width-4) {
		lines = append(lines, append(tui.Line{tui.Spaces(2)}, l...))
	}
	return lines
}

func (m *model) boardLines(height int) []tui.Line {
	switch {
	case len(m.order) == 0:
		return m.empty("No sessions. Press n to start an agent, start one in any terminal, or try `deckctl sim start`.")
	case len(m.listed) == 0:
		return m.empty("No session matches. Esc shows them all.")
	}
	below := max(min(detailRows+1, height*3/5), height*2/5)
	lines := m.sessionLines(min(len(m.listed)+1, height-below))
	_, critterRows := critterSize()
	shelved := height-len(lines)-below > critterRows
	if shelved {
		lines = append(lines, m.shelf()...)
	}
	height -= len(lines)
	if m.Width < wideFrom {
		detail := m.detailLines(m.Width, height, !shelved)
		if height -= len(detail); height > 3 {
			detail = append(detail, m.feedPane(m.Width, height)...)
		}
		return append(lines, detail...)
	}
	side := min(m.Width*2/5, 90)
	width := m.Width - side - 2
	detail := m.detailLines(width, height, !shelved)
	if room := height - len(detail) - 1; room > 3 {
		detail = slices.Concat(detail, []tui.Line{nil}, m.timelinePane(width, room, false))
	}
	return append(lines, m.Beside(detail, width, tui.Spaces(2), m.sideLines(side, height))...)
}

// sideLines give a glance at the other views.
func (m *model) sideLines(width, height int) (lines []tui.Line) {
	if len(m.inbox) > 0 {
		lines = append(lines, m.Rule(tui.Line{screen.Bold.Of("Inbox")}, tui.Line{screen.Dim.Of(fmt.Sprint(len(m.inbox)))}, width))
		lines = append(lines, m.inboxLines(width, min(len(m.inbox), height/3), false)...)
	}
	if gauges := m.gauges(); len(gauges) > 0 {
		lines = append(lines, m.Rule(tui.Line{screen.Bold.Of("Usage")}, nil, width))
		lines = append(lines, gauges[:min(len(gauges), height/4)]...)
	}
	if room := height - len(lines); room > 1 {
		lines = append(lines, m.feedPane(width, room)...)
	}
	return tui.Sized(lines, height)
}

func (m *model) header() tui.Line {
	var tabs tui.Line
	for v, name := range []string{boardView: "Board", inboxView: "Inbox", feedView: "Activity", usageView: "Usage"} {
		tab := tui.Line{screen.Dim.Of(" " + name + " ")}
		if view(v) == inboxView && len(m.inbox) > 0 {
			tab = tui.Line{(screen.Bold + ";" + m.inbox[0].label.Style).Of(fmt.Sprintf(" %s %d ", name, len(m.inbox)))}
		}
		if view(v) == m.view {
			tab = tui.Line{(screen.Bold + ";" + tui.Reverse).Of(tab[0].Text)}
		}
		tabs = append(tabs, tab...)
	}
	counts := map[deck.State]int{}
	for _, s := range m.order {
		counts[s.State]++
	}
	// The first of these stands at the far right, and is the last to give way.
	facts := []tui.Line{m.todayLine()}
	for _, state := range []deck.State{deck.Idle, deck.Errored, deck.Working, deck.Waiting} {
		if counts[state] > 0 {
			facts = append(facts, tui.Line{screen.Dim.Of(fmt.Sprint(counts[state], " ", state))})
		}
	}
	if tight := m.tightestGauge(); tight != nil {
		facts = slices.Insert(facts, 1, tight)
	}
	var right tui.Line
	for _, fact := range facts {
		if more := slices.Concat(tui.Line{tui.Spaces(2)}, fact, right); len(fact) > 0 && m.Measure(tabs)+m.Measure(more) < m.Width {
			right = more
		}
	}
	return m.Spread(tabs, right, m.Width)
}

func (m *model) banners() (lines []tui.Line) {
	if !m.awaySince.IsZero() {
		text := " Lost deckd; waiting for it to return. This is the board of " + m.awaySince.Format("15:04:05") + "."
		lines = append(lines, m.Fit(tui.Line{tui.Plain(text)}, m.Width).With(screen.Red+";"+tui.Reverse))
	}
	if lost := listed(&m.read.lost); len(lost) > 0 {
		lines = append(lines, tui.Line{screen.Yellow.Of(" Lost in a crash or reboot: " + deck.Count(len(lost), "agent") + ". Press R to restore.")})
	}
	if m.filter != "" && m.view == boardView {
		lines = append(lines, tui.Line{screen.Cyan.Of(fmt.Sprintf(" %d of %d match: ", len(m.listed), len(m.order))), tui.Plain(m.filter)})
	}
	return lines
}
