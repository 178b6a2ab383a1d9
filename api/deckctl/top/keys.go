package top

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// binding is a key. This one table makes it act, and lists it in the footer and the help.
type binding struct {
	keys    string // as Bubble Tea names them, with spaces between
	shown   string // as the help names them, if otherwise
	hint    string // for the footer, which leaves out a key that has none
	help    string
	offered bool
	act     func()
}

type keyGroup struct {
	title    string
	bindings []binding
	answers  bool // its keys act only on a request that is steady
}

type hint struct{ key, effect string }

// showsSession reports whether the view shows which session a key would act on.
func (m *model) showsSession() bool {
	return m.selected.ID != "" && (m.view == boardView || m.view == inboxView || m.view == followView)
}

func (m *model) can(ability deck.Ability) bool {
	return m.showsSession() && slices.Contains(m.selected.Can, ability)
}

func (m *model) keyGroups() []keyGroup {
	return []keyGroup{{"Answer", m.answerKeys(), true}, {"Session", m.sessionKeys(), false}, {"Move around", m.viewKeys(), false}}
}

func (m *model) answerKeys() []binding {
	r := m.answerable()
	open := r != nil
	if !open {
		r = &deck.Request{}
	}
	asks, dialog := len(r.Questions) > 0, r.Kind == deck.DialogRequest
	deniable := open && deck.Answer{Decision: deck.Deny}.Check(*r) == nil
	return []binding{
		{"a", "", "allow", "allow, or answer a question", open && !asks, func() { m.decide(deck.Allow) }},
		{"a", "", "answer", "", asks, func() { m.ask(r, nil) }},
		{"d", "", "deny", "deny", deniable, func() { m.decide(deck.Deny) }},
		{"r", "", "reason", "deny with a reason", open && !dialog, m.denyWithReason},
		{"A", "", "always", "allow always, or grant more", r.Kind == deck.PermissionRequest || len(r.Grants) > 0, m.allowMore},
		{"t", "", "release", "release it to the terminal", r.Blocking, func() { m.decide(deck.Release) }},
		{"e", "", "", "edit the command", r.Editable && !r.Clipped, m.editCommand},
	}
}

func (m *model) sessionKeys() []binding {
	s, live := m.selected, m.showsSession() && m.selected.State != deck.Ended
	notice, noticed := deck.SessionDetail{Session: s}.Notice()
	busy, position := s.State == deck.Working || s.State == deck.Waiting, m.position()
	return []binding{
		{"s", "", "seen", "mark seen", live && noticed && notice.Kind != deck.WaitingNotice, m.markSeen},
		{"tab", "Tab", "inbox", "go to the next in the inbox", len(m.inbox) > 0, func() { m.nextInInbox(1) }},
		{"shift+tab", "", "", "", len(m.inbox) > 0, func() { m.nextInInbox(-1) }},
		{"enter", "Enter", "follow", "follow it", live && m.view != followView, func() { m.back = m.view; m.show(followView) }},
		{"p", "", map[bool]string{false: "screen", true: "timeline"}[m.showsScreen && m.view == followView], "peek at its screen", m.can(deck.CanPeek), m.peek},
		{"c", "", "send", "compose a message", m.can(deck.CanSend), func() { m.compose(false) }},
		{"o", "", "attach", "attach; Ctrl-Q comes back", m.can(deck.CanAttach), m.attach},
		{"x", "", "stop", "stop the turn", m.can(deck.CanStop) && busy, m.stop},
		{"C", "", "steer", "steer the running turn", m.can(deck.CanSteer) && busy, func() { m.compose(true) }},
		{"f", "", "focus", "focus its own terminal", m.can(deck.CanFocus), m.focus},
		{"M", "", "", "change its permission mode", m.can(deck.CanMode), m.askMode},
		{"X", "", "", "kill its agent", m.can(deck.CanKill), m.kill},
		{"m", "", "", "move it to a position", live, m.askPosition},
		{"K", "K J", "", "move it up or down", live && position > 1, func() { m.moveTo(m.ref(), position-1) }},
		{"J", "", "", "", live, func() { m.moveTo(m.ref(), position+1) }},
		{"H", "", "", "try the next hat", live && s.Project != "", m.nextHat},
		{"n", "", "new", "start a new agent", true, m.start},
		{"R", "", "", "restore lost agents", len(listed(&m.read.lost)) > 0, m.restore},
	}
}

func (m *model) viewKeys() []binding {
	to := func(v view) func() { return func() { m.show(v) } }
	const far = 1 << 30
	return []binding{
		{"j down", "j k ↓ ↑", "", "next, previous", true, func() { m.step(1) }},
		{"k up", "", "", "", true, func() { m.step(-1) }},
		{"g home", "g G", "", "first, last", true, func() { m.step(-far) }},
		{"G end", "", "", "", true, func() { m.step(far) }},
		{"", "1-9", "", "switch to that session", false, nil},
		{"space pgdown", "Space -", "", "scroll down, up", true, func() { m.scroll += m.drawn.page }},
		{"- pgup", "", "", "", true, func() { m.scroll -= m.drawn.page }},
		{"b", "b i v u", "", "board, inbox, activity, usage", true, to(boardView)},
		{"i", "", "", "", true, func() { m.show(inboxView); m.chooseRow(m.inboxRow()) }},
		{"v", "", "", "", true, to(feedView)},
		{"u", "", "", "", true, to(usageView)},
		{"/", "", "", "filter the board", true, m.askFilter},
		{"esc", "Esc", "back", "back", m.view != boardView || m.filter != "", m.goBack},
		{"?", "", "", "", m.view == helpView, m.goBack},
		{"?", "", "", "these keys", true, to(helpView)},
		{"ctrl+z", "", "", "", runtime.GOOS != "windows", func() { m.leave(tea.Suspend) }},
		{"ctrl+l", "", "", "", true, func() { m.cmds = append(m.cmds, tea.ClearScreen) }},
		{"q ctrl+c", "q", "", "quit; the agents go on", true, func() { m.cmds = append(m.cmds, tea.Quit) }},
	}
}

func (m *model) press(key tea.KeyPressMsg) {
	m.remark, m.awaited = screen.Styled{}, ""
	defer m.reselect()
	if m.prompt != nil {
		if err := m.pressInPrompt(m.prompt, key); err != nil {
			m.fail(err)
		}
		return
	}
	name := key.String()
	if number, _ := strconv.Atoi(name); number >= 1 && number <= len(m.order) {
		m.goTo(m.order[number-1].ID, "")
		return
	}
	for _, group := range m.keyGroups() {
		for _, b := range group.bindings {
			if b.offered && slices.Contains(strings.Fields(b.keys), name) {
				if group.answers && !m.steady() {
					m.refuse()
				} else {
					b.act()
				}
				return
			}
		}
	}
}

// step moves the selection in a list, and scrolls anything else.
func (m *model) step(by int) {
	if row, _ := m.list(); m.view == boardView || m.view == inboxView {
		m.chooseRow(row + by)
	} else {
		m.scroll += by
	}
}

func (m *model) peek() {
	if m.showsScreen = !m.showsScreen || m.view != followView; m.view != followView {
		m.back = m.view
		m.show(followView)
	}
}

func (m *model) goBack() {
	switch m.view {
	case boardView:
		m.setFilter("")
	case followView:
		m.showsScreen = false
		m.show(m.back)
	default:
		m.show(boardView)
	}
}

// hints names as many of the keys that can act now as fit. Those that answer are dim until they would.
func (m *model) hints() line {
	var row, right line
	add := func(h hint, ready bool) {
		more := line{screen.Cyan.Of(" " + h.key), plain(" " + h.effect + " ")}
		if !ready {
			more = line{screen.Dim.Of(" " + h.key + " " + h.effect + "…")}
		}
		if m.measure(row)+m.measure(more)+m.measure(right) < m.width {
			row = append(row, more...)
		}
	}
	if p := m.prompt; p != nil {
		for _, h := range p.hints() {
			add(h, h.key != "y" || !m.now.Before(p.yesFrom))
		}
		return row
	}
	right = line{screen.Cyan.Of("?"), plain(" help ")}
	for _, group := range m.keyGroups() {
		for _, b := range group.bindings {
			if b.offered && b.hint != "" && (!group.answers || m.drawn.request != "") {
				add(hint{b.label(), b.hint}, m.steady() || !group.answers)
			}
		}
	}
	return m.spread(row, right, m.width)
}

func (b binding) label() string {
	if b.shown != "" {
		return b.shown
	}
	return b.keys
}

func (m *model) helpLines() []line {
	const width = 39
	var groups [][]line
	for _, group := range m.keyGroups() {
		lines := []line{m.rule(line{screen.Bold.Of(group.title)}, nil, width)}
		for _, b := range group.bindings {
			if b.help != "" {
				lines = append(lines, append(m.fit(line{screen.Cyan.Of(" " + b.label())}, 10), plain(b.help)))
			}
		}
		groups = append(groups, append(lines, nil))
	}
	if m.width < 2*width+2 {
		return slices.Concat(groups...)
	}
	return m.beside(slices.Concat(groups[0], groups[2]), width, spaces(2), groups[1])
}
