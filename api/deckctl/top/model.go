package top

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/usage"
)

const (
	// ageEvery is how often times such as 5m are brought up to date.
	ageEvery  = 20 * time.Second
	remarkFor = 4 * time.Second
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
	ctx          context.Context
	env          *cli.Env
	link         *link
	zone         string
	calm, colour bool

	board
	read      queries
	awaySince time.Time
	left      bool // something else has the terminal

	view, back      view // back is where Esc leads from a followed session
	showsScreen     bool
	screenChangedAt time.Time
	scroll          int // of the text that the view scrolls
	card            card
	holdUntil       time.Time // no request takes an answer before this
	prompt          *prompt
	drafts          map[string]string // unsent messages, by session
	remark          screen.Styled
	remarkUntil     time.Time // zero for one that stays until a key

	ruler
	width, height int
	drawn         drawn
	memos         memos
	frame         tea.View

	now         time.Time
	cmds        []tea.Cmd
	wake, alarm time.Time // when the next layout is due, and when the running timer fires
}

// alarm is a timer that has fired.
type alarm time.Time

func newModel(ctx context.Context, env *cli.Env) *model {
	return &model{ctx: ctx, env: env, link: newLink(env), zone: usage.LocalZone(), now: env.Now(), drafts: map[string]string{}}
}

func (m *model) Init() tea.Cmd {
	// Bubble Tea reads the size before it listens for changes, and a new pane is often resized just then.
	sizeAgain := tea.Tick(250*time.Millisecond, func(time.Time) tea.Msg { return tea.RequestWindowSize() })
	return tea.Batch(m.link.listen, sizeAgain)
}

func (m *model) View() tea.View { return m.frame }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now, m.cmds, m.wake = m.env.Now(), nil, time.Time{}
	switch msg := msg.(type) {
	case []news:
		m.take(msg...)
		m.cmds = append(m.cmds, m.link.listen)
	case func():
		msg()
	case alarm:
		if m.alarm.Equal(time.Time(msg)) {
			m.alarm = time.Time{}
		}
	case tea.KeyPressMsg:
		m.link.touch(m.ctx, m.now)
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ResumeMsg:
		m.comeBack()
	case tea.ModeReportMsg:
		// Bubble Tea measures by grapheme from here on, and the layout has to agree with it.
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.ruler, m.memos = ruler{ansi.GraphemeWidth}, memos{}
		}
	}
	m.wantOverview()
	m.draw()
	m.wakeAt(m.now.Truncate(ageEvery).Add(ageEvery))
	if m.alarm.IsZero() || m.wake.Round(0).Before(m.alarm.Round(0)) {
		at := m.wake
		m.alarm = at
		m.cmds = append(m.cmds, tea.Tick(at.Sub(m.now), func(time.Time) tea.Msg { return alarm(at) }))
	}
	return m, tea.Batch(m.cmds...)
}

// wakeAt asks for another layout. There is no other timer, so nothing runs that is not on the screen.
func (m *model) wakeAt(at time.Time) {
	if at.After(m.now) && (m.wake.IsZero() || at.Before(m.wake)) {
		m.wake = at
	}
}

func (m *model) say(format string, args ...any) {
	m.remark, m.remarkUntil = screen.Plain.Of(fmt.Sprintf(format, args...)), m.now.Add(remarkFor)
}

func (m *model) warn(text string) { m.remark, m.remarkUntil = screen.Yellow.Of(text), time.Time{} }

func (m *model) fail(err error) { m.remark, m.remarkUntil = screen.Red.Of(err.Error()), time.Time{} }

func (m *model) show(v view) {
	if v != m.view {
		m.view, m.scroll = v, 0
	}
	if v == usageView {
		m.read.touchUsage()
	}
}

// comeBack follows a time in which something else had the terminal.
func (m *model) comeBack() {
	m.card, m.left = card{}, false
	m.link.resume(m.ctx)
}
