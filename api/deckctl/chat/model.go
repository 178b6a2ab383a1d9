package chat

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// attentionSpan is how long after a key a person counts as reading along.
const attentionSpan = 2 * time.Minute

// model is the interactive chat.
type model struct {
	tui.Base
	first    func() // runs once the terminal's size is known
	terminal terminal
	memory   memory
	yolo     bool // --yolo, until somebody turns it off

	*conversation
	updates chan news
	calling sync.Mutex // held while a chat starts or a message is on its way
	started []string   // the chats that this run has made; under calling

	presence  *tui.Link
	board     client.Board
	away      bool
	touchedAt time.Time
	blurred   bool

	input    tui.Editor
	history  *history
	offers   offers
	files    files
	onCard   bool // Tab has moved the keys from a draft to the card
	typedAt  time.Time
	sendFrom time.Time // Enter sends nothing before this
	stopFrom time.Time // Esc stops nothing before this
	quitBy   time.Time // a second Ctrl-C before this quits
	lent     bool      // something else has the terminal
	quitting bool

	scrollback
	frame tea.View
}

// conversation is all that goes when another one is opened.
type conversation struct {
	chat deck.Chat
	transcript
	unfollow  func()
	joined    bool        // the stream has given its first state
	broken    bool        // the stream has ended for good
	cut       atomic.Bool // the stream is trying to come back
	pending   string      // what deckd is doing for it, such as a fork
	seenSince time.Time

	outbox   []string // typed, and not yet taken by deckd
	sending  bool
	sentAt   time.Time
	stopSent bool              // Esc came while a message was on its way
	mine     map[string]string // the whole texts of this terminal's messages, by id

	menu      *deck.ChatMenu
	menuAsked bool
}

func newModel(ctx context.Context, env *cli.Env, past *history) *model {
	m := &model{
		Base: tui.NewBase(ctx, env), history: past, presence: tui.NewLink(env), updates: make(chan news, backlog),
		conversation: &conversation{unfollow: func() {}}, touchedAt: env.Now(),
	}
	m.Shows = func(session string) bool { return session == m.chat.ID }
	m.Latest = func(id string) (*deck.Request, bool) {
		if i := slices.IndexFunc(m.chat.OpenRequests, func(r deck.Request) bool { return r.ID == id }); i >= 0 {
			return &m.chat.OpenRequests[i], true
		}
		return nil, false
	}
	return m
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.presence.Listen, m.listen, tui.SizeAgain()) }

func (m *model) View() tea.View { return m.frame }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	width := m.Width
	m.Begin(msg)
	switch msg := msg.(type) {
	case []news:
		for _, n := range msg {
			m.take(n)
		}
		m.Cmds = append(m.Cmds, m.listen)
	case []tui.News:
		m.takeBoard(msg)
		m.Cmds = append(m.Cmds, m.presence.Listen)
	case tea.KeyPressMsg:
		m.touch()
		m.press(msg)
	case tea.PasteMsg:
		m.touch()
		m.paste(msg.Content)
	case tea.FocusMsg:
		m.touch()
	case tea.BlurMsg:
		m.blurred = true
	case tea.ResumeMsg:
		m.comeBack()
	case tea.WindowSizeMsg:
		m.undoReflow(width)
	}
	if m.first != nil && m.Width > 0 {
		m.first()
		m.first = nil
	}
	m.dropSettledCard()
	m.finishBlocks()
	m.markSeen()
	m.draw()
	m.schedulePrint()
	return m, m.End()
}

func (m *model) touch() {
	m.touchedAt, m.blurred = m.Now, false
	m.presence.Touch(m.Ctx, m.Now)
}

// markSeen takes a turn out of the inbox that has ended before the person's eyes. One who has walked away still gets the alert.
func (m *model) markSeen() {
	chat := m.chat
	if !chat.Unseen || busy(chat) || m.seenSince.Equal(chat.Since) || m.away || m.lent || m.blurred || m.Now.Sub(m.touchedAt) > attentionSpan {
		return
	}
	m.seenSince = chat.Since
	tui.Try(&m.Base, ops.MarkSeen, ops.Seen{SessionRef: ref(chat), Since: chat.Since}, func(deck.Session, error) {}) // At worst it stays in the inbox.
}

// open puts a conversation on the screen. One without an id is yet to start.
func (m *model) open(chat deck.Chat) {
	m.unfollow()
	m.takeBack(m.unsent()...)
	m.conversation = &conversation{chat: chat, unfollow: func() {}, mine: map[string]string{}}
	m.Card, m.offers = tui.Card{}, offers{}
	m.memory.Agent = chat.Agent
	if err := m.memory.save(); err != nil {
		m.Warn("The agent and --calm cannot be remembered: " + err.Error())
	}
	title := tui.Line{screen.Bold.Of(chat.Agent), tui.Plain(" in " + cli.Tilde(chat.Cwd))}
	if chat.Relayed {
		title[1] = tui.Plain(screen.Line(" in " + chat.Cwd + " on " + chat.Machine))
	}
	if chat.Title != "" {
		title = append(title, screen.Dim.Of(" · "+screen.Line(chat.Title)))
	}
	m.print(m.Wrap(title, m.room()))
	switch {
	case inTerminal(chat):
		m.note("It runs in a terminal, where your messages go too.")
		m.follow()
	case chat.ID != "":
		m.follow()
	case !installed(chat.Agent):
		m.withMenu(func(deck.ChatMenu) {}) // Its failure has the cause and the fix.
	}
}

// lend gives the terminal away. Meanwhile nobody watches, so deckd must hold no agent for this one.
func (m *model) lend(cmd tea.Cmd) {
	if !m.lent {
		m.lent = true
		m.presence.Pause()
		m.afterPrint = cmd
	}
}

func (m *model) comeBack() {
	m.lent, m.Card = false, tui.Card{}
	m.presence.Resume(m.Ctx)
}

// quit waits for the messages that were typed before it, unless it is asked twice.
func (m *model) quit() {
	if len(m.outbox) > 0 && !m.quitting {
		m.quitting = true
		m.Warn("Leaving once your message is sent; Ctrl-D leaves now.")
		return
	}
	m.quitting, m.lent, m.afterPrint = true, true, tea.Quit
}

// part runs after the program has given the terminal back.
func (m *model) part(ctx context.Context, env *cli.Env) {
	m.calling.Lock()
	defer m.calling.Unlock()
	for _, text := range append(slices.Clone(m.outbox), m.input.Text()) {
		m.remember(text)
	}
	if m.unfollow(); m.yolo && m.chat.Settings.Yolo && busy(m.chat) {
		env.Note("Yolo is off now, so the turn's requests will wait in the inbox.")
	}
	for _, id := range m.started {
		if removeIfEmpty(ctx, m.Env, id) && id == m.chat.ID {
			return
		}
	}
	if m.chat.ID == "" {
		return
	}
	how := "To go on:"
	if busy(m.chat) {
		how = "The turn goes on. To come back:"
	}
	env.Note("%s deckctl chat --resume %s", screen.Dim.Of(how), m.chat.ID)
}
