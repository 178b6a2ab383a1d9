package top

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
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
	page    int    // how far a page key scrolls
	request string // the request whose card was in it
}

func (m *model) draw() {
	m.drawn = drawn{listTop: m.drawn.listTop}
	lines, cursor := m.layout()
	if m.drawn.request == "" {
		m.card = card{} // What leaves the screen has to be read again.
	}
	for i := range lines {
		lines[i] = m.fit(lines[i], m.width)
	}
	m.frame = tea.View{Content: paint(lines), AltScreen: true, Cursor: cursor, WindowTitle: "deckd"}
	if len(m.inbox) > 0 {
		m.frame.WindowTitle = fmt.Sprintf("(%d) deckd", len(m.inbox))
	}
}

func (m *model) layout() (lines []line, cursor *tea.Cursor) {
	if m.width < leastWidth || m.height < leastHeight {
		return sized([]line{{plain(fmt.Sprintf("inbox %d", len(m.inbox)))}}, m.height), nil
	}
	lines = append([]line{m.header()}, m.banners()...)
	lines = lines[:min(len(lines), m.height/3)]
	foot := m.footer()
	foot = foot[:min(len(foot), m.height/4)]
	room := m.height - len(lines) - len(foot)
	var asking []line
	if m.prompt != nil {
		asking, cursor = m.promptLines(min(room, max(room*2/3, 2)))
		room -= len(asking)
	}
	lines = append(lines, sized(m.body(room), room)...)
	if m.remark.Text == "" {
		foot[0] = m.hints() // Only now is it known what the keys can act on.
	}
	if cursor != nil {
		cursor.Y += len(lines)
	}
	return slices.Concat(lines, asking, foot), cursor
}

func (m *model) body(height int) []line {
	switch m.view {
	case feedView:
		return m.scrolled(m.feedLines(m.width, feedLength), height)
	case usageView:
		return m.scrolled(m.usageLines(m.width), height)
	case helpView:
		return m.scrolled(m.helpLines(), height)
	case followView:
		return m.followLines(height)
	case inboxView:
		if len(m.inbox) == 0 && m.prompt == nil {
			return m.empty("Nothing needs you.")
		}
		list := m.inboxLines(m.width, min(len(m.inbox), max(height/4, 1), height), true)
		return append(list, m.detailLines(m.width, height-len(list), true)...)
	default:
		return m.boardLines(height)
	}
}

func (m *model) empty(text string) []line {
	lines := []line{nil}
	for _, l := range m.prose(screen.Dim.Of(text), m.width-4) {
		lines = append(lines, append(line{spaces(2)}, l...))
	}
	return lines
}

func (m *model) boardLines(height int) []line {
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
	if m.width < wideFrom {
		detail := m.detailLines(m.width, height, !shelved)
		if height -= len(detail); height > 3 {
			detail = append(detail, m.feedPane(m.width, height)...)
		}
		return append(lines, detail...)
	}
	side := min(m.width*2/5, 90)
	width := m.width - side - 2
	detail := m.detailLines(width, height, !shelved)
	if room := height - len(detail) - 1; room > 3 {
		detail = slices.Concat(detail, []line{nil}, m.timelinePane(width, room, false))
	}
	return append(lines, m.beside(detail, width, spaces(2), m.sideLines(side, height))...)
}

// sideLines give a glance at the other views.
func (m *model) sideLines(width, height int) (lines []line) {
	if len(m.inbox) > 0 {
		lines = append(lines, m.rule(line{screen.Bold.Of("Inbox")}, line{screen.Dim.Of(fmt.Sprint(len(m.inbox)))}, width))
		lines = append(lines, m.inboxLines(width, min(len(m.inbox), height/3), false)...)
	}
	if gauges := m.gauges(); len(gauges) > 0 {
		lines = append(lines, m.rule(line{screen.Bold.Of("Usage")}, nil, width))
		lines = append(lines, gauges[:min(len(gauges), height/4)]...)
	}
	if room := height - len(lines); room > 1 {
		lines = append(lines, m.feedPane(width, room)...)
	}
	return sized(lines, height)
}

// scrolled returns the part of lines that the person has scrolled to.
func (m *model) scrolled(lines []line, height int) []line {
	height = max(height, 0)
	m.scroll, m.drawn.page = max(min(m.scroll, len(lines)-height), 0), max(height-1, 1)
	return slices.Clip(lines[m.scroll:min(m.scroll+height, len(lines))])
}

func (m *model) header() line {
	var tabs line
	for v, name := range []string{boardView: "Board", inboxView: "Inbox", feedView: "Activity", usageView: "Usage"} {
		tab := line{screen.Dim.Of(" " + name + " ")}
		if view(v) == inboxView && len(m.inbox) > 0 {
			tab = line{(screen.Bold + ";" + m.inbox[0].label.Style).Of(fmt.Sprintf(" %s %d ", name, len(m.inbox)))}
		}
		if view(v) == m.view {
			tab = line{(screen.Bold + ";" + reverse).Of(tab[0].Text)}
		}
		tabs = append(tabs, tab...)
	}
	counts := map[deck.State]int{}
	for _, s := range m.order {
		counts[s.State]++
	}
	// The first of these stands at the far right, and is the last to give way.
	facts := []line{m.todayLine()}
	for _, state := range []deck.State{deck.Idle, deck.Errored, deck.Working, deck.Waiting} {
		if counts[state] > 0 {
			facts = append(facts, line{screen.Dim.Of(fmt.Sprint(counts[state], " ", state))})
		}
	}
	if tight := m.tightestGauge(); tight != nil {
		facts = slices.Insert(facts, 1, tight)
	}
	var right line
	for _, fact := range facts {
		if more := slices.Concat(line{spaces(2)}, fact, right); len(fact) > 0 && m.measure(tabs)+m.measure(more) < m.width {
			right = more
		}
	}
	return m.spread(tabs, right, m.width)
}

func (m *model) banners() (lines []line) {
	if !m.awaySince.IsZero() {
		text := " Lost deckd; waiting for it to return. This is the board of " + m.awaySince.Format("15:04:05") + "."
		lines = append(lines, m.fit(line{plain(text)}, m.width).with(screen.Red+";"+reverse))
	}
	if lost := listed(&m.read.lost); len(lost) > 0 {
		lines = append(lines, line{screen.Yellow.Of(" Lost in a crash or reboot: " + deck.Count(len(lost), "agent") + ". Press R to restore.")})
	}
	if m.filter != "" && m.view == boardView {
		lines = append(lines, line{screen.Cyan.Of(fmt.Sprintf(" %d of %d match: ", len(m.listed), len(m.order))), plain(m.filter)})
	}
	return lines
}

// footer holds the last remark. It covers the keys, so that nothing moves for a short one.
func (m *model) footer() []line {
	if m.wakeAt(m.remarkUntil); !m.remarkUntil.IsZero() && !m.remarkUntil.After(m.now) {
		m.remark = screen.Styled{}
	}
	switch {
	case m.remark.Text == "":
		return []line{nil}
	case m.remarkUntil.IsZero():
		return m.prose(m.remark.Style.Of(strings.ReplaceAll(m.remark.Text, "\n", " ")), m.width)
	}
	return []line{{m.remark}}
}
