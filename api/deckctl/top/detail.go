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

// detailLines show the selected session's request, or else the session, in at most so many lines.
func (m *model) detailLines(width, height int, withCritter bool) []line {
	if m.selected.ID == "" || height < 1 {
		return nil
	}
	if id := m.cardRequest(); id != "" {
		return m.cardLines(id, width, height, withCritter)
	}
	s := m.selected
	withCritter = withCritter && roomForCritter(width, height)
	textWidth := width - 1
	if withCritter {
		critterWidth, _ := critterSize()
		textWidth -= critterWidth + 1
	}
	body := indent(m.prose(screen.Dim.Of(m.facts()), textWidth))
	if detail := m.detail(); detail != nil {
		body = append(body, m.memos.reply.get(detail, textWidth, func() []line { return m.newsLines(detail, textWidth) })...)
	}
	shown := m.scrolled(body, height-1)
	note := line{sessions.State(s), screen.Dim.Of(strings.TrimSuffix(" for "+m.age(s.Since), " for now"))}
	if m.scroll+len(shown) < len(body) {
		note = append(note, screen.Dim.Of(" · Space: more"))
	}
	if withCritter {
		critterWidth, _ := critterSize()
		shown = m.beside(indent(m.critter(&s)), critterWidth+1, plain(""), shown)
	}
	return append([]line{m.rule(line{screen.Bold.Of(cli.Label(s))}, note, width)}, shown...)
}

func roomForCritter(width, height int) bool { return width >= 64 && height >= detailRows }

func (m *model) detail() *deck.SessionDetail {
	want(m, &m.read.detail, m.selected.ID, sessionGap, 0, ops.GetSession, ops.SessionRef{ID: m.selected.ID})
	return m.read.detail.of(m.selected.ID)
}

// facts are those of the selected session that its row may have no room for.
func (m *model) facts() string {
	s := m.selected
	context := sessions.ContextUse(s)
	if context != "" {
		context = "context " + context
	}
	return screen.Line(cli.JoinSet(" · ", s.Agent, s.Model, s.Mode, s.Branch, context, cli.DescribeCost(sessions.Cost(s), s.Unpriced, 0)))
}

// newsLines say what a session does, what waits to be sent to it, and what it said last.
func (m *model) newsLines(d *deck.SessionDetail, width int) (lines []line) {
	add := func(text screen.Styled) {
		if text.Text != "" {
			lines = append(lines, m.prose(text, width)...)
		}
	}
	if d.Activity != deck.Done {
		add(sessions.State(d.Session).Style.Of(sessions.Doing(d.Session)))
	}
	if d.State == deck.Waiting && d.Requests == 0 {
		add(screen.Dim.Of("Only its own terminal can answer this."))
	}
	add(screen.Yellow.Of(d.BudgetNote))
	for _, subagent := range d.Subagents {
		lines = append(lines, line{screen.Dim.Of("subagent "), plain(subagent.Name)})
	}
	for i, message := range d.Messages {
		failed := message.Status == deck.MessageFailed || message.Status == deck.MessageUnconfirmed
		if !message.Status.Settled() || failed && i == len(d.Messages)-1 {
			status, _ := sessions.SendOutcome(message)
			lines = append(lines, line{status, plain(" " + deck.Line(message.Text, deck.SummaryLimit))})
		}
	}
	if d.Reply != "" {
		lines = append(lines, nil)
		if d.State == deck.Idle {
			add(plain(d.Reply))
		} else {
			add(screen.Dim.Of(d.Reply))
		}
	}
	return indent(lines)
}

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
