package top

import (
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// detailLines show the selected session's request, or else the session, in at most so many lines.
func (m *model) detailLines(width, height int, withCritter bool) []tui.Line {
	if m.selected.ID == "" || height < 1 {
		return nil
	}
	if notice, isTask := m.task(m.selected.ID); isTask {
		return m.taskLines(notice, width, height)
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
	body := tui.Indent(m.Prose(screen.Dim.Of(m.facts()), textWidth))
	if detail := m.detail(); detail != nil {
		body = append(body, m.memos.reply.Get(detail, textWidth, func() []tui.Line { return m.newsLines(detail, textWidth) })...)
	}
	shown := m.Scrolled(body, height-1)
	note := tui.Line{sessions.State(s), screen.Dim.Of(strings.TrimSuffix(" for "+m.age(s.Since), " for now"))}
	if m.Scroll+len(shown) < len(body) {
		note = append(note, screen.Dim.Of(" · Space: more"))
	}
	if withCritter {
		critterWidth, _ := critterSize()
		shown = m.Beside(tui.Indent(m.critter(&s)), critterWidth+1, tui.Plain(""), shown)
	}
	return append([]tui.Line{m.Rule(tui.Line{screen.Bold.Of(cli.Label(s))}, note, width)}, shown...)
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
func (m *model) newsLines(d *deck.SessionDetail, width int) (lines []tui.Line) {
	add := func(text screen.Styled) {
		if text.Text != "" {
			lines = append(lines, m.Prose(text, width)...)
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
		lines = append(lines, tui.Line{screen.Dim.Of("subagent "), tui.Plain(subagent.Name)})
	}
	for i, message := range d.Messages {
		failed := message.Status == deck.MessageFailed || message.Status == deck.MessageUnconfirmed
		if !message.Status.Settled() || failed && i == len(d.Messages)-1 {
			status, _ := sessions.SendOutcome(message)
			lines = append(lines, tui.Line{status, tui.Plain(" " + deck.Line(message.Text, deck.SummaryLimit))})
		}
	}
	if d.Reply != "" {
		lines = append(lines, nil)
		if d.State == deck.Idle {
			add(tui.Plain(d.Reply))
		} else {
			add(screen.Dim.Of(d.Reply))
		}
	}
	return tui.Indent(lines)
}
