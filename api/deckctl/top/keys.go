package top

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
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

// showsSession reports whether the view shows which session a key would act on.
func (m *model) showsSession() bool {
	return m.selected.ID != "" && !m.showsTask() && (m.view == boardView || m.view == inboxView || m.view == followView)
}

func (m *model) can(ability deck.Ability) bool {
	return m.showsSession() && slices.Contains(m.selected.Can, ability)
}

func (m *model) keyGroups() []keyGroup {
	return []keyGroup{{"Answer", m.answerKeys(), true}, {"Session", m.sessionKeys(), false}, {"Move around", m.viewKeys(), false}}
}

func (m *model) answerKeys() []binding {
	r := m.Answerable()
	open := r != nil
	if !open {
		r = &deck.Request{}
	}
	asks, dialog := len(r.Questions) > 0, r.Kind == deck.DialogRequest
	deniable := open && deck.Answer{Decision: deck.Deny}.Check(*r) == nil
	return []binding{
		{"a", "", "allow", "allow, or answer a question", open && !asks, func() { m.Decide(deck.Answer{Decision: deck.Allow}) }},
		{"a", "", "answer", "", asks, func() { m.Ask(r, nil) }},
		{"d", "", "deny", "deny", deniable, func() { m.Decide(deck.Answer{Decision: deck.Deny}) }},
		{"r", "", "reason", "deny with a reason", open && !dialog, m.DenyWithReason},
		{"A", "", "always", "allow always, or grant more", r.Kind == deck.PermissionRequest || len(r.Grants) > 0, m.AllowMore},
		{"t", "", "release", "release it to the terminal", r.Blocking, func() { m.Decide(deck.Answer{Decision: deck.Release}) }},
		{"e", "", "", "edit the command", r.Editable && !r.Clipped, m.EditCommand},
	}
}

func (m *model) sessionKeys() []binding {
	s, live := m.selected, m.showsSession() && m.selected.State != deck.Ended
	notice, noticed := deck.SessionDetail{Session: s}.Notice()
	busy, position := s.State == deck.Working || s.State == deck.Waiting, m.position()
	return []binding{
		{"s", "", "seen", "mark seen", live && noticed && notice.Kind != deck.WaitingNotice, m.markSeen},
		{"s", "", "seen", "", m.showsTask(), m.markTaskSeen},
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
		{"space pgdown", "Space -", "", "scroll down, up", true, func() { m.Scroll += m.Page }},
		{"- pgup", "", "", "", true, func() { m.Scroll -= m.Page }},
		{"b", "b i v u", "", "board, inbox, activity, usage", true, to(boardView)},
		{"i", "", "", "", true, func() { m.show(inboxView); m.chooseRow(m.inboxRow()) }},
		{"v", "", "", "", true, to(feedView)},
		{"u", "", "", "", true, to(usageView)},
		{"/", "", "", "filter the board", true, m.askFilter},
		{"esc", "Esc", "back", "back", m.view != boardView || m.filter != "", m.goBack},
		{"?", "", "", "", m.view == helpView, m.goBack},
		{"?", "", "", "these keys", true, to(helpView)},
		{"ctrl+z", "", "", "", runtime.GOOS != "windows", func() { m.leave(tea.Suspend) }},
		{"ctrl+l", "", "", "", true, func() { m.Cmds = append(m.Cmds, tea.ClearScreen) }},
		{"q ctrl+c", "q", "", "quit; the agents go on", true, func() { m.Cmds = append(m.Cmds, tea.Quit) }},
	}
}

func (m *model) press(key tea.KeyPressMsg) {
	m.Remark, m.awaited = screen.Styled{}, ""
	defer m.reselect()
	if m.Prompt != nil {
		m.PressInPrompt(key)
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
				if group.answers && !m.Steady() {
					m.Refuse()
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
		m.Scroll += by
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
func (m *model) hints() tui.Line {
	if m.Prompt != nil {
		return m.PromptHints()
	}
	row, right := tui.Line{}, tui.Line{screen.Cyan.Of("?"), tui.Plain(" help ")}
	for _, group := range m.keyGroups() {
		for _, b := range group.bindings {
			if b.offered && b.hint != "" && (!group.answers || m.drawn.request != "") {
				row = m.Offer(row, tui.Hint{Key: b.label(), Effect: b.hint}.Line(m.Steady() || !group.answers), m.Width-m.Measure(right))
			}
		}
	}
	return m.Spread(row, right, m.Width)
}

func (b binding) label() string {
	if b.shown != "" {
		return b.shown
	}
	return b.keys
}

func (m *model) helpLines() []tui.Line {
	const width = 39
	var groups [][]tui.Line
	for _, group := range m.keyGroups() {
		lines := []tui.Line{m.Rule(tui.Line{screen.Bold.Of(group.title)}, nil, width)}
		for _, b := range group.bindings {
			if b.help != "" {
				lines = append(lines, append(m.Fit(tui.Line{screen.Cyan.Of(" " + b.label())}, 10), tui.Plain(b.help)))
			}
		}
		groups = append(groups, append(lines, nil))
	}
	if m.Width < 2*width+2 {
		return slices.Concat(groups...)
	}
	return m.Beside(slices.Concat(groups[0], groups[2]), width, tui.Spaces(2), groups[1])
}

func (m *model) paste(text string) {
	if !m.PasteInPrompt(text) {
		m.Say("A paste is text, not keys. Press c to write to a session.")
	}
}
