package top

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/tui"
)

// column is one of the board's. Its width does not follow from its texts, so that nothing shifts as sessions change.
type column struct {
	header string
	from   int // the narrowest screen that shows it
	width  int
	share  int // of the room that is left
	right  bool
	cell   func(*deck.Session) screen.Styled
}

func (m *model) columns() []column {
	endangered := map[string]bool{}
	for _, r := range m.live.Requests {
		endangered[r.Session] = endangered[r.Session] || r.Danger
	}
	costs := slices.ContainsFunc(m.order, func(s *deck.Session) bool { return s.CostUSD > 0 || len(s.Unpriced) > 0 })
	fleet, stateWidth := false, 8
	for _, s := range m.order {
		if fleet = fleet || s.Relayed; s.Unreachable {
			stateWidth = len("unreachable")
		}
	}
	columns := slices.DeleteFunc([]column{
		{header: "STATE", width: stateWidth, cell: func(s *deck.Session) screen.Styled { return sessions.State(*s) }},
		{header: "FOR", from: 100, width: 3, right: true, cell: func(s *deck.Session) screen.Styled { return screen.Dim.Of(m.age(s.Since)) }},
		{header: "MACHINE", from: 50, width: 7, share: 1, cell: func(s *deck.Session) screen.Styled { return sessions.Machine(*s) }},
		{header: "PROJECT", from: 64, width: 7, share: 1, cell: func(s *deck.Session) screen.Styled { return tui.Plain(s.Project) }},
		{header: "TITLE", share: 4, cell: func(s *deck.Session) screen.Styled {
			if s.Title == "" {
				return screen.Dim.Of(cmp.Or(s.Project, s.Agent))
			}
			return tui.Plain(s.Title)
		}},
		{header: "DOING", from: 44, share: 5, cell: func(s *deck.Session) screen.Styled {
			if endangered[s.ID] {
				return screen.Red.Of(sessions.Doing(*s))
			}
			if s.State == deck.Idle {
				return screen.Dim.Of(sessions.Doing(*s))
			}
			return tui.Plain(sessions.Doing(*s))
		}},
		{header: "AGENT", from: 150, width: 8, cell: func(s *deck.Session) screen.Styled { return screen.Dim.Of(s.Agent) }},
		{header: "MODEL", from: 110, width: 13, cell: func(s *deck.Session) screen.Styled {
			return screen.Dim.Of(strings.TrimPrefix(cli.ProjectName(s.Model), "claude-"))
		}},
		{header: "CTX", from: 76, width: 4, right: true, cell: func(s *deck.Session) screen.Styled {
			if s.ContextWindow > 0 && s.ContextUsed*100 >= s.ContextWindow*80 {
				return screen.Yellow.Of(sessions.ContextUse(*s))
			}
			return screen.Dim.Of(sessions.ContextUse(*s))
		}},
		{header: "COST", from: 70, width: 8, right: true, cell: func(s *deck.Session) screen.Styled { return sessions.Cost(*s) }},
	}, func(c column) bool {
		return m.Width < c.from || c.header == "COST" && !costs || c.header == "MACHINE" && !fleet
	})
	room, shares := m.Width-m.numberWidth()-1, 0
	for _, c := range columns {
		room, shares = room-c.width-m.gap(), shares+c.share
	}
	for i, c := range columns {
		if c.share > 0 {
			extra := max(room, 0) * c.share / shares
			columns[i].width, room, shares = c.width+extra, room-extra, shares-c.share
		}
	}
	return columns
}

func (m *model) gap() int { return min(1+m.Width/100, 2) }

func (m *model) numberWidth() int { return len(strconv.Itoa(len(m.order))) }

// age shows no seconds, which would need a layout each second.
func (m *model) age(since time.Time) string {
	if age := m.Now.Sub(since); age >= time.Minute {
		return screen.Span(age)
	}
	return "now"
}

func (m *model) sessionLines(height int) (lines []tui.Line) {
	columns, selected := m.columns(), m.boardRow()
	row := func(head tui.Line, cell func(column) screen.Styled) tui.Line {
		for _, c := range columns {
			text := tui.Line{m.Simple(cell(c))}
			if c.right {
				text = tui.Line{tui.Spaces(c.width - m.Measure(text)), text[0]}
			}
			head = append(append(head, tui.Spaces(m.gap())), m.Fit(text, c.width)...)
		}
		return head
	}
	rows := max(height-1, min(height, 1))
	m.drawn.listTop = tui.Window(m.drawn.listTop, selected, rows, len(m.listed))
	top := m.drawn.listTop
	if rows < height {
		lines = append(lines, row(tui.Line{tui.Spaces(m.numberWidth() + 1)}, func(c column) screen.Styled {
			if c.header == "TITLE" && rows < len(m.listed) {
				return screen.Dim.Of(fmt.Sprintf("%d-%d OF %d", top+1, top+rows, len(m.listed)))
			}
			return screen.Dim.Of(c.header)
		}))
	}
	for i := top; i < min(top+rows, len(m.listed)); i++ {
		place := m.listed[i]
		head := tui.Line{tui.Marker(i == selected), screen.Dim.Of(fmt.Sprintf("%*d", m.numberWidth(), place+1))}
		lines = append(lines, tui.Highlight(row(head, func(c column) screen.Styled { return c.cell(m.order[place]) }), i == selected))
	}
	return lines
}

// shelf lines up the critters of as many sessions as fit, the selected one among them.
func (m *model) shelf() []tui.Line {
	width, height := critterSize()
	count, selected := max(m.Width/(width+1), 1), m.boardRow()
	lines := make([]tui.Line, height+1)
	first := max(selected, 0) / count * count
	for i := first; i < min(first+count, len(m.listed)); i++ {
		s := m.order[m.listed[i]]
		name := tui.Line{screen.Dim.Of(fmt.Sprint(m.listed[i]+1, " ")), sessions.State(*s).Style.Of(cmp.Or(s.Project, s.Agent))}
		if i == selected {
			name = tui.Highlight(name, true).With(tui.Underline)
		}
		name = append(tui.Line{tui.Spaces((width - 2 - m.Measure(name)) / 2)}, name...)
		for y, l := range append(m.critter(s), m.Fit(name, width)) {
			lines[y] = append(append(lines[y], tui.Spaces(1)), l...)
		}
	}
	return lines
}

// inboxLines lists the inbox. A glance at it always starts at the top.
func (m *model) inboxLines(width, height int, main bool) (lines []tui.Line) {
	top, selected := 0, m.inboxRow()
	if main {
		m.drawn.listTop = tui.Window(m.drawn.listTop, selected, height, len(m.inbox))
		top = m.drawn.listTop
	}
	for i := top; i < min(top+height, len(m.inbox)); i++ {
		it := m.inbox[i]
		session := m.live.Sessions[it.session]
		notice, _ := deck.SessionDetail{Session: session, Reply: session.LastReply}.Notice()
		if task, isTask := m.task(it.session); isTask {
			notice, session = task, cli.TaskAsSession(task)
		} else if it.request != "" {
			notice.Summary = requests.Summary(m.live.Requests[it.request])
		}
		lines = append(lines, tui.Highlight(slices.Concat(
			tui.Line{tui.Marker(i == selected)}, m.Fit(tui.Line{it.label}, 8), m.Fit(tui.Line{screen.Dim.Of(m.age(it.at))}, 4),
			m.whose(session, width), tui.Line{tui.Plain(notice.Summary)},
		), i == selected))
	}
	return lines
}

// whose is a column that names a session, as fully as a pane's width allows.
func (m *model) whose(s deck.Session, width int) tui.Line {
	if width < 80 {
		return append(m.Fit(tui.Line{m.Simple(tui.Plain(cmp.Or(s.Project, s.Title, s.ID)))}, 10), tui.Spaces(1))
	}
	return append(m.Fit(tui.Line{m.Simple(tui.Plain(cli.Label(s)))}, width/4), tui.Spaces(2))
}

// feedLines lists changes, the newest first.
func (m *model) feedLines(width, count int) (lines []tui.Line) {
	for _, e := range slices.Backward(m.feed[max(len(m.feed)-count, 0):]) {
		text := e.Text
		if e.Request.ID != "" && e.Request.Status != deck.Open {
			text = cli.JoinSet(": ", text, requests.Summary(e.Request))
		}
		lines = append(lines, slices.Concat(
			tui.Line{screen.Dim.Of(e.at.Local().Format(" 15:04:05 "))}, m.whose(e.Session, width), m.Fit(tui.Line{e.Label}, 9), tui.Line{tui.Plain(text)},
		))
	}
	return lines
}

func (m *model) feedPane(width, height int) []tui.Line {
	return append([]tui.Line{m.Rule(tui.Line{screen.Bold.Of("Activity")}, nil, width)}, m.feedLines(width, height-1)...)
}
