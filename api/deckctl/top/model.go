package top

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/tui"
	"deckd/api/deckctl/usage"
)

const (
	// ageEvery is how often times such as 5m are brought up to date.
	ageEvery = 20 * time.Second
)

type view int

const (
	boardView view = iota
	inboxView
	feedView
	usageView
	followView
	helpView
)

// model is the dashboard. Only Update touches it: a command returns a func() for Update to run.
type model struct {
	tui.Base
	link *tui.Link
	zone string

	board
	read      queries
	awaySince time.Time
	left      bool // something else has the terminal

	view, back      view // back is where Esc leads from a followed session
	showsScreen     bool
	screenChangedAt time.Time
	drafts          map[string]string // unsent messages, by session

	drawn drawn
	memos memos
	frame tea.View
}

type memos struct{ reply, timeline, screen tui.Memo }

func newModel(ctx context.Context, env *cli.Env) *model {
	m := &model{Base: tui.NewBase(ctx, env), link: tui.NewLink(env), zone: usage.LocalZone(), drafts: map[string]string{}}
	m.Shows = func(session string) bool { return m.selected.ID == session }
	m.Latest = func(id string) (*deck.Request, bool) {
		_, open := m.live.Requests[id]
		return m.read.request.of(id), open
	}
	return m
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.link.Listen, tui.SizeAgain()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.Begin(msg)
	switch msg := msg.(type) {
	case []tui.News:
		m.take(msg...)
		m.Cmds = append(m.Cmds, m.link.Listen)
	case tea.KeyPressMsg:
		m.link.Touch(m.Ctx, m.Now)
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.ResumeMsg:
		m.comeBack()
	case tea.ModeReportMsg:
		m.memos = memos{} // The ruler may have changed.
	}
	m.wantOverview()
	m.takeTasks()
	m.draw()
	m.WakeAt(m.Now.Truncate(ageEvery).Add(ageEvery))
	return m, m.End()
}

func (m *model) View() tea.View { return m.frame }

func (m *model) show(v view) {
	if v != m.view {
		m.view, m.Scroll = v, 0
	}
	if v == usageView {
		m.read.touchUsage()
	}
}

// comeBack follows a time in which something else had the terminal.
func (m *model) comeBack() {
	m.Card, m.left = tui.Card{}, false
	m.link.Resume(m.Ctx)
}
