package top

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/tui"
)

const feedLength = 500

// board is the dashboard's copy of deckd's, and the person's place in it.
type board struct {
	live   sessions.Narrator
	order  []*deck.Session
	listed []int // the places in order that pass the filter
	inbox  []item
	feed   []entry // oldest first
	filter string

	tasks     []deck.Notice
	tasksFrom *deck.Inbox

	selected deck.Session // the zero value while there is none; kept while it is followed, even if it ends
	asked    string       // the request of it that was chosen, which may be settled by now
	awaited  string       // a session that was started here, and is to be selected once it is on the board
	row      int          // where the selection was in its list, for when it leaves
}

// item is a request or a notice in the inbox. For a task, its notice's id stands in for a session's.
type item struct {
	session, request string
	label            screen.Styled
	at               time.Time
}

type entry struct {
	sessions.Change
	at time.Time
}

func (m *model) take(batch ...tui.News) {
	for _, n := range batch {
		switch {
		case !n.Away:
			m.awaySince = time.Time{}
		case m.awaySince.IsZero():
			m.awaySince = m.Now
		}
		if n.Message.Type != "" {
			m.apply(n)
		}
	}
	if extra := len(m.feed) - feedLength; extra > 0 {
		m.feed = slices.Delete(m.feed, 0, extra)
	}
	m.arrange()
	m.reselect()
}

func (m *model) apply(n tui.News) {
	first, count := m.live.Sessions == nil, len(m.live.Sessions)
	changes, err := m.live.Tell(n.Message)
	if err != nil {
		m.Fail(err)
	}
	for _, change := range changes {
		if change.Request.ID == "" && change.Session.State == deck.Waiting && change.Session.Requests > 0 {
			continue // The request has a line of its own.
		}
		at := m.Now
		if first {
			at = cmp.Or(change.Request.OpenedAt, change.Session.Since)
		}
		if m.feed = append(m.feed, entry{change, at}); change.Request.ID != "" {
			m.noteSettled(change.Request)
		}
	}
	if first {
		slices.SortStableFunc(m.feed, func(a, b entry) int { return a.at.Compare(b.at) })
	}
	switch id := n.Message.ID; n.Message.Type {
	case deck.SnapshotPatch:
		m.read.touchSession(m.selected.ID)
		m.read.lost.stale, m.read.inbox.stale = true, true
	case deck.ChangedPatch:
		m.read.inbox.stale = true
	case deck.SessionPatch:
		m.read.touchSession(id)
		m.read.lost.stale = m.read.lost.stale || count != len(m.live.Sessions)
	case deck.RequestPatch:
		m.read.request.touch(id)
	case deck.RequestClosedPatch, deck.HeartbeatPatch, deck.AlertPatch:
	}
}

func (b *board) arrange() {
	all := slices.Collect(maps.Values(b.live.Sessions))
	b.order, b.listed, b.inbox = b.order[:0], b.listed[:0], b.inbox[:0]
	for i := range all {
		b.order = append(b.order, &all[i])
	}
	slices.SortFunc(b.order, deck.CompareSessions)
	for _, r := range b.live.Requests {
		b.inbox = append(b.inbox, item{r.Session, r.ID, sessions.Asks(r), r.OpenedAt})
	}
	words := strings.Fields(strings.ToLower(b.filter))
	for i, s := range b.order {
		if notice, found := (deck.SessionDetail{Session: *s}).Notice(); found {
			b.inbox = append(b.inbox, item{s.ID, "", cli.NoticeStyle(notice).Of(string(notice.Kind)), notice.At})
		}
		if matches(s, words) {
			b.listed = append(b.listed, i)
		}
	}
	for _, notice := range b.tasks {
		b.inbox = append(b.inbox, item{notice.ID, "", cli.NoticeStyle(notice).Of("task " + notice.Task), notice.At})
	}
	slices.SortFunc(b.inbox, func(x, y item) int {
		requestsFirst := min(len(y.request), 1) - min(len(x.request), 1)
		return cmp.Or(requestsFirst, x.at.Compare(y.at), cmp.Compare(x.request, y.request), cmp.Compare(x.session, y.session))
	})
}

func matches(s *deck.Session, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := strings.ToLower(cli.JoinSet(" ", s.Project, s.Title, s.Branch, s.Agent, s.Model, sessions.State(*s).Text, s.ID, cli.WorkerOf(*s)))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// openRequest returns the id of the selected session's request that is to be shown, if it has one.
func (b *board) openRequest() string {
	if r, open := b.live.Requests[b.asked]; open && r.Session == b.selected.ID {
		return r.ID
	}
	if i := slices.IndexFunc(b.inbox, func(it item) bool { return it.session == b.selected.ID }); i >= 0 {
		return b.inbox[i].request
	}
	return ""
}

// inboxRow and boardRow find the selection in a list, or give -1.
func (b *board) inboxRow() int {
	request := b.openRequest()
	return slices.IndexFunc(b.inbox, func(it item) bool { return it.session == b.selected.ID && it.request == request })
}

func (b *board) boardRow() int {
	return slices.IndexFunc(b.listed, func(i int) bool { return b.order[i].ID == b.selected.ID })
}

func (b *board) position() int {
	return 1 + slices.IndexFunc(b.order, func(s *deck.Session) bool { return s.ID == b.selected.ID })
}

// list returns the selection's row in the list of the view, and that list's length.
func (m *model) list() (row, length int) {
	if m.view == inboxView {
		return m.inboxRow(), len(m.inbox)
	}
	return m.boardRow(), len(m.listed)
}

func (m *model) choose(session, request string) {
	if session != m.selected.ID && m.view != feedView && m.view != usageView && m.view != helpView {
		m.Scroll = 0
	}
	m.selected, m.asked = m.live.Sessions[session], request
	m.selected.ID = session
	m.row, _ = m.list()
}

func (m *model) chooseRow(row int) {
	_, length := m.list()
	switch row = min(max(row, 0), length-1); {
	case length == 0:
		m.choose("", "")
	case m.view == inboxView:
		m.choose(m.inbox[row].session, m.inbox[row].request)
	default:
		m.choose(m.order[m.listed[row]].ID, "")
	}
}

// reselect keeps the selection current, and gives the place of one that has left to its neighbour.
func (m *model) reselect() {
	if _, arrived := m.live.Sessions[m.awaited]; arrived && m.Prompt == nil {
		id := m.awaited
		m.awaited = ""
		m.goTo(id, "")
	}
	session, live := m.live.Sessions[m.selected.ID]
	row, _ := m.list()
	switch {
	case m.showsTask():
		m.row = row
	case live && (row >= 0 || m.view == followView || m.Prompt != nil):
		m.selected, m.row = session, max(row, 0)
	case m.selected.ID != "" && (m.view == followView || m.Prompt != nil):
		m.selected.State, m.selected.Activity, m.selected.Can = deck.Ended, deck.NoActivity, nil
	default:
		m.chooseRow(m.row)
	}
}

// nextInInbox goes to the next thing that needs a person, or the one before.
func (m *model) nextInInbox(step int) {
	row := m.inboxRow()
	if row < 0 && step < 0 {
		row = 0
	}
	next := m.inbox[(row+step+len(m.inbox))%len(m.inbox)]
	m.goTo(next.session, next.request)
}

// goTo selects a session, in a view that shows it.
func (m *model) goTo(session, request string) {
	if _, isTask := m.task(session); isTask {
		m.show(inboxView)
	}
	m.choose(session, request)
	if m.view != followView && (m.view != inboxView || m.inboxRow() < 0) {
		if m.show(boardView); m.boardRow() < 0 {
			m.setFilter("")
		}
	}
}

func (m *model) setFilter(filter string) {
	m.filter = filter
	m.arrange()
	m.reselect()
}
