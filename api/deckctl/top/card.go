package top

import (
	"slices"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// cardRequest returns the id of the request to show. One that is being answered stays, even if it is settled.
func (m *model) cardRequest() string {
	if m.Prompt != nil && m.Prompt.Request != nil {
		return m.Prompt.Request.ID
	}
	return m.openRequest()
}

// noteSettled says what became of the request on the screen, if that was not the person's doing.
func (m *model) noteSettled(r deck.Request) {
	if _, open := m.live.Requests[r.ID]; !open && m.Card.Request != nil && m.Card.Request.ID == r.ID && !m.Card.Answered {
		m.HoldUntil = m.Now.Add(tui.SwapTime)
		m.Say("%s", tui.Settlement(r))
	}
}

func (m *model) cardLines(id string, width, height int, withCritter bool) []tui.Line {
	q := &m.read.request
	want(m, q, id, 0, 0, ops.GetRequest, ops.RequestRef{ID: id})
	r := q.of(id)
	if r == nil || height < 2 {
		lines := []tui.Line{m.Rule(tui.Line{screen.Bold.Of(cli.Label(m.selected))}, nil, width)}
		return append(lines, tui.Indent(m.pending(q.err, width-1))...)[:min(max(height, 0), 2)]
	}
	m.drawn.request = id
	heading, shown, whole := m.CardLines(r, cli.Label(m.selected), tui.Line{screen.Dim.Of(m.age(r.OpenedAt))}, width, height)
	// A critter gets only the room that the request leaves.
	if critterWidth, _ := critterSize(); withCritter && roomForCritter(width, height) && whole &&
		!slices.ContainsFunc(shown, func(l tui.Line) bool { return m.Measure(l) > width-critterWidth-1 }) {
		shown = m.Beside(tui.Indent(m.critter(&m.selected)), critterWidth+1, tui.Plain(""), shown)
	}
	return append([]tui.Line{heading}, shown...)
}
