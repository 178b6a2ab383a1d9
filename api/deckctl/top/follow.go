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
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// followLines show one session: its timeline or its screen, or both where they fit, above any request.
func (m *model) followLines(height int) []tui.Line {
	s := m.selected
	doing := tui.Line{tui.Spaces(1), sessions.State(s), tui.Plain(" " + sessions.Doing(s))}
	lines := []tui.Line{m.Spread(tui.Line{tui.Spaces(1), screen.Bold.Of(cli.Label(s))}, tui.Line{screen.Dim.Of(m.facts())}, m.Width), doing}
	lines = lines[:min(len(lines), height/4)]
	var request []tui.Line
	if id := m.cardRequest(); id != "" {
		request = m.cardLines(id, m.Width, height-len(lines), false)
	}
	if height -= len(lines) + len(request); height < 2 {
		return append(lines, request...)
	}
	peekable, scrolls := m.can(deck.CanPeek), request == nil
	var main []tui.Line
	switch {
	case peekable && m.showsScreen:
		main = m.screenPane(m.Width, height)
	case peekable && m.Width >= wideFrom+20:
		width := m.Width * 2 / 5
		main = m.Beside(m.timelinePane(width, height, scrolls), width, tui.Spaces(2), m.screenPane(m.Width-width-2, height))
	default:
		main = m.timelinePane(m.Width, height, scrolls)
	}
	return slices.Concat(lines, tui.Sized(main, height), request)
}

// timelinePane ends with the newest event, so its scroll counts down from 0.
func (m *model) timelinePane(width, height int, scrolls bool) []tui.Line {
	id, q := m.selected.ID, &m.read.events
	want(m, q, id, sessionGap, 0, ops.ListEvents, ops.EventPage{SessionRef: ops.SessionRef{ID: id}, Limit: timelineLength})
	lines := tui.Indent(m.pending(q.err, width-1))
	if q.value != nil {
		lines = m.memos.timeline.Get(q.value, width, func() []tui.Line { return m.timeline(*q.value, width) })
	}
	var note tui.Line
	end := len(lines)
	if scrolls {
		m.Scroll, m.Page = min(max(m.Scroll, height-1-len(lines)), 0), max(height-2, 1)
		if end += m.Scroll; m.Scroll < 0 {
			note = tui.Line{screen.Dim.Of("Space: newer")}
		}
	}
	return append([]tui.Line{m.Rule(tui.Line{screen.Bold.Of("Timeline")}, note, width)}, lines[max(end-height+1, 0):end]...)
}

var shortKinds = strings.NewReplacer(
	"tool_start", "tool", "tool_end", "tool", "subagent_start", "delegate", "subagent_end", "returned", "compact_start", "compact", "compact_end", "compacted",
)

func (m *model) timeline(events []deck.Event, width int) (lines []tui.Line) {
	const headWidth = 20
	for _, e := range events {
		kind := e.Kind
		if sessions.KindStyle(kind) == screen.Dim || kind == deck.KindToolEnd && e.Call != nil && e.Call.Result == deck.Succeeded {
			continue
		}
		head := m.Fit(tui.Line{screen.Dim.Of(e.At.Local().Format(" " + time.TimeOnly + " ")), sessions.KindStyle(kind).Of(shortKinds.Replace(string(kind)))}, headWidth-1)
		text := []tui.Line{{tui.Plain(screen.Line(deck.Clip(sessions.Describe(e), deck.PathLimit)))}}
		if (kind == deck.KindPrompt || kind == deck.KindReply || kind == deck.KindError) && width > 2*headWidth {
			text = m.Prose(tui.Plain(sessions.Describe(e)), width-headWidth)
		}
		lines = append(lines, m.Beside([]tui.Line{head}, headWidth-1, tui.Spaces(1), text)...)
	}
	return lines
}

func (m *model) screenPane(width, height int) []tui.Line {
	id, q := m.selected.ID, &m.read.screen
	lines := tui.Indent(m.pending(q.err, width-1))
	if q.of(id) != nil && q.err == nil {
		text := cmp.Or(q.value.Styled, q.value.Text)
		lines = m.memos.screen.Get(text, 0, func() []tui.Line {
			m.screenChangedAt = m.Now
			rows := tui.Parse(text)
			for len(rows) > 0 && !slices.ContainsFunc(rows[len(rows)-1], func(part screen.Styled) bool { return strings.TrimSpace(part.Text) != "" }) {
				rows = rows[:len(rows)-1]
			}
			return rows
		})
	}
	age := screenQuiet
	if m.Now.Sub(m.screenChangedAt) < screenQuiet {
		age = screenBusy
	}
	want(m, q, id, screenBusy, age, ops.PeekSession, ops.Peek{SessionRef: ops.SessionRef{ID: id}, Styled: true})
	pane := []tui.Line{m.Rule(tui.Line{screen.Bold.Of("Screen")}, nil, width)}
	for _, l := range lines[max(len(lines)-height+1, 0):] {
		l, _, _ = m.Cut(l, width)
		pane = append(pane, l)
	}
	return pane
}
