package top

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/ops"
)

// followLines show one session: its timeline or its screen, or both where they fit, above any request.
func (m *model) followLines(height int) []line {
	s := m.selected
	doing := line{spaces(1), sessions.State(s), plain(" " + sessions.Doing(s))}
	lines := []line{m.spread(line{spaces(1), screen.Bold.Of(cli.Label(s))}, line{screen.Dim.Of(m.facts())}, m.width), doing}
	lines = lines[:min(len(lines), height/4)]
	var request []line
	if id := m.cardRequest(); id != "" {
		request = m.cardLines(id, m.width, height-len(lines), false)
	}
	if height -= len(lines) + len(request); height < 2 {
		return append(lines, request...)
	}
	peekable, scrolls := m.can(deck.CanPeek), request == nil
	var main []line
	switch {
	case peekable && m.showsScreen:
		main = m.screenPane(m.width, height)
	case peekable && m.width >= wideFrom+20:
		width := m.width * 2 / 5
		main = m.beside(m.timelinePane(width, height, scrolls), width, spaces(2), m.screenPane(m.width-width-2, height))
	default:
		main = m.timelinePane(m.width, height, scrolls)
	}
	return slices.Concat(lines, sized(main, height), request)
}

// timelinePane ends with the newest event, so its scroll counts down from 0.
func (m *model) timelinePane(width, height int, scrolls bool) []line {
	id, q := m.selected.ID, &m.read.events
	want(m, q, id, sessionGap, 0, ops.ListEvents, ops.EventPage{SessionRef: ops.SessionRef{ID: id}, Limit: timelineLength})
	lines := indent(m.pending(q.err, width-1))
	if q.value != nil {
		lines = m.memos.timeline.get(q.value, width, func() []line { return m.timeline(*q.value, width) })
	}
	var note line
	end := len(lines)
	if scrolls {
		m.scroll, m.drawn.page = min(max(m.scroll, height-1-len(lines)), 0), max(height-2, 1)
		if end += m.scroll; m.scroll < 0 {
			note = line{screen.Dim.Of("Space: newer")}
		}
	}
	return append([]line{m.rule(line{screen.Bold.Of("Timeline")}, note, width)}, lines[max(end-height+1, 0):end]...)
}

var shortKinds = strings.NewReplacer(
	"tool_start", "tool", "tool_end", "tool", "subagent_start", "delegate", "subagent_end", "returned", "compact_start", "compact", "compact_end", "compacted",
)

func (m *model) timeline(events []deck.Event, width int) (lines []line) {
	const headWidth = 20
	for _, e := range events {
		kind := e.Kind
		if sessions.KindStyle(kind) == screen.Dim || kind == deck.KindToolEnd && e.Call != nil && e.Call.Result == deck.Succeeded {
			continue
		}
		head := m.fit(line{screen.Dim.Of(e.At.Local().Format(" " + time.TimeOnly + " ")), sessions.KindStyle(kind).Of(shortKinds.Replace(string(kind)))}, headWidth-1)
		text := []line{{plain(screen.Line(deck.Clip(sessions.Describe(e), deck.PathLimit)))}}
		if (kind == deck.KindPrompt || kind == deck.KindReply || kind == deck.KindError) && width > 2*headWidth {
			text = m.prose(plain(sessions.Describe(e)), width-headWidth)
		}
		lines = append(lines, m.beside([]line{head}, headWidth-1, spaces(1), text)...)
	}
	return lines
}

func (m *model) screenPane(width, height int) []line {
	id, q := m.selected.ID, &m.read.screen
	lines := indent(m.pending(q.err, width-1))
	if q.of(id) != nil && q.err == nil {
		text := cmp.Or(q.value.Styled, q.value.Text)
		lines = m.memos.screen.get(text, 0, func() []line {
			m.screenChangedAt = m.now
			rows := parse(text)
			for len(rows) > 0 && !slices.ContainsFunc(rows[len(rows)-1], func(part screen.Styled) bool { return strings.TrimSpace(part.Text) != "" }) {
				rows = rows[:len(rows)-1]
			}
			return rows
		})
	}
	age := screenQuiet
	if m.now.Sub(m.screenChangedAt) < screenQuiet {
		age = screenBusy
	}
	want(m, q, id, screenBusy, age, ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}, Styled: true})
	pane := []line{m.rule(line{screen.Bold.Of("Screen")}, nil, width)}
	for _, l := range lines[max(len(lines)-height+1, 0):] {
		l, _, _ = m.cut(l, width)
		pane = append(pane, l)
	}
	return pane
}
