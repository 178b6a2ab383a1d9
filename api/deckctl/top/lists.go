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
	columns := slices.DeleteFunc([]column{
		{header: "STATE", width: 8, cell: func(s *deck.Session) screen.Styled { return sessions.State(*s) }},
		{header: "FOR", from: 100, width: 3, right: true, cell: func(s *deck.Session) screen.Styled { return screen.Dim.Of(m.age(s.Since)) }},
		{header: "PROJECT", from: 64, width: 7, share: 1, cell: func(s *deck.Session) screen.Styled { return plain(s.Project) }},
		{header: "TITLE", share: 4, cell: func(s *deck.Session) screen.Styled {
			if s.Title == "" {
				return screen.Dim.Of(cmp.Or(s.Project, s.Agent))
			}
			return plain(s.Title)
		}},
		{header: "DOING", from: 44, share: 5, cell: func(s *deck.Session) screen.Styled {
			if endangered[s.ID] {
				return screen.Red.Of(sessions.Doing(*s))
			}
			if s.State == deck.Idle {
				return screen.Dim.Of(sessions.Doing(*s))
			}
			return plain(sessions.Doing(*s))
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
	}, func(c column) bool { return m.width < c.from || c.header == "COST" && !costs })
	room, shares := m.width-m.numberWidth()-1, 0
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

func (m *model) gap() int { return min(1+m.width/100, 2) }

func (m *model) numberWidth() int { return len(strconv.Itoa(len(m.order))) }

// age shows no seconds, which would need a layout each second.
func (m *model) age(since time.Time) string {
	if age := m.now.Sub(since); age >= time.Minute {
		return screen.Span(age)
	}
	return "now"
}

// window moves the first row of a list no more than it takes to show the selected one.
func window(top, selected, rows, length int) int {
	if selected >= 0 {
		top = max(min(top, selected), selected-rows+1)
	}
	return max(min(top, length-rows), 0)
}

// marker starts a row of a list.
func marker(selected bool) screen.Styled {
	if selected {
		return screen.Cyan.Of("▌")
	}
	return spaces(1)
}

func highlight(l line, selected bool) line {
	if !selected {
		return l
	}
	for i := range l {
		if l[i].Style == screen.Dim {
			l[i].Style = screen.Plain
		}
	}
	return l.with(screen.Bold)
}

func (m *model) sessionLines(height int) (lines []line) {
	columns, selected := m.columns(), m.boardRow()
	row := func(head line, cell func(column) screen.Styled) line {
		for _, c := range columns {
			text := line{m.simple(cell(c))}
			if c.right {
				text = line{spaces(c.width - m.measure(text)), text[0]}
			}
			head = append(append(head, spaces(m.gap())), m.fit(text, c.width)...)
		}
		return head
	}
	rows := max(height-1, min(height, 1))
	m.drawn.listTop = window(m.drawn.listTop, selected, rows, len(m.listed))
	top := m.drawn.listTop
	if rows < height {
		lines = append(lines, row(line{spaces(m.numberWidth() + 1)}, func(c column) screen.Styled {
			if c.header == "TITLE" && rows < len(m.listed) {
				return screen.Dim.Of(fmt.Sprintf("%d-%d OF %d", top+1, top+rows, len(m.listed)))
			}
			return screen.Dim.Of(c.header)
		}))
	}
	for i := top; i < min(top+rows, len(m.listed)); i++ {
		place := m.listed[i]
		head := line{marker(i == selected), screen.Dim.Of(fmt.Sprintf("%*d", m.numberWidth(), place+1))}
		lines = append(lines, highlight(row(head, func(c column) screen.Styled { return c.cell(m.order[place]) }), i == selected))
	}
	return lines
}

// shelf lines up the critters of as many sessions as fit, the selected one among them.
func (m *model) shelf() []line {
	width, height := critterSize()
	count, selected := max(m.width/(width+1), 1), m.boardRow()
	lines := make([]line, height+1)
	first := max(selected, 0) / count * count
	for i := first; i < min(first+count, len(m.listed)); i++ {
		s := m.order[m.listed[i]]
		name := line{screen.Dim.Of(fmt.Sprint(m.listed[i]+1, " ")), sessions.State(*s).Style.Of(cmp.Or(s.Project, s.Agent))}
		if i == selected {
			name = highlight(name, true).with(underline)
		}
		name = append(line{spaces((width - 2 - m.measure(name)) / 2)}, name...)
		for y, l := range append(m.critter(s), m.fit(name, width)) {
			lines[y] = append(append(lines[y], spaces(1)), l...)
		}
	}
	return lines
}

// inboxLines lists the inbox. A glance at it always starts at the top.
func (m *model) inboxLines(width, height int, main bool) (lines []line) {
	top, selected := 0, m.inboxRow()
	if main {
		m.drawn.listTop = window(m.drawn.listTop, selected, height, len(m.inbox))
		top = m.drawn.listTop
	}
	for i := top; i < min(top+height, len(m.inbox)); i++ {
		it := m.inbox[i]
		session := m.live.Sessions[it.session]
		notice, _ := deck.SessionDetail{Session: session, Reply: session.LastReply}.Notice()
		if it.request != "" {
			notice.Summary = requests.Summary(m.live.Requests[it.request])
		}
		lines = append(lines, highlight(slices.Concat(
			line{marker(i == selected)}, m.fit(line{it.label}, 8), m.fit(line{screen.Dim.Of(m.age(it.at))}, 4),
			m.whose(session, width), line{plain(notice.Summary)},
		), i == selected))
	}
	return lines
}

// whose is a column that names a session, as fully as a pane's width allows.
func (m *model) whose(s deck.Session, width int) line {
	if width < 80 {
		return append(m.fit(line{m.simple(plain(cmp.Or(s.Project, s.Title, s.ID)))}, 10), spaces(1))
	}
	return append(m.fit(line{m.simple(plain(cli.Label(s)))}, width/4), spaces(2))
}

// feedLines lists changes, the newest first.
func (m *model) feedLines(width, count int) (lines []line) {
	for _, e := range slices.Backward(m.feed[max(len(m.feed)-count, 0):]) {
		text := e.Text
		if e.Request.ID != "" && e.Request.Status != deck.Open {
			text = cli.JoinSet(": ", text, requests.Summary(e.Request))
		}
		lines = append(lines, slices.Concat(
			line{screen.Dim.Of(e.at.Local().Format(" 15:04:05 "))}, m.whose(e.Session, width), m.fit(line{e.Label}, 9), line{plain(text)},
		))
	}
	return lines
}

func (m *model) feedPane(width, height int) []line {
	return append([]line{m.rule(line{screen.Bold.Of("Activity")}, nil, width)}, m.feedLines(width, height-1)...)
}
