package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/sessions"
	"deckd/api/deckctl/tui"
)

const (
	// leastWidth still holds a gutter and the widest character, so that no part of a request is cut off.
	leastWidth, leastHeight = 16, 8
	spinEvery               = 120 * time.Millisecond
	queueRows               = 3
)

func (m *model) draw() {
	var lines []tui.Line
	var cursor *tea.Cursor
	switch {
	case m.lent || m.Width == 0:
	case m.Width < leastWidth || m.Height < leastHeight:
		m.Card, lines = tui.Card{}, []tui.Line{{tui.Plain("too small")}}
	default:
		lines, cursor = m.layout()
	}
	for i, l := range lines {
		if m.Measure(l) > m.Width {
			lines[i] = m.Fit(l, m.Width)
		}
	}
	shown := lines
	if cursor != nil {
		head, _, _ := m.Cut(lines[cursor.Y], cursor.X+1)
		shown = append(slices.Clip(lines[:cursor.Y]), head)
	}
	m.terminal.next.Store(&shown)
	// A print moves the cursor, and Bubble Tea puts it back only for a frame that differs.
	content := tui.Paint(lines) + strings.Repeat(ansi.ResetStyle, min(len(lines), m.prints%2))
	m.frame = tea.View{Content: content, Cursor: cursor, ReportFocus: true, WindowTitle: m.windowTitle()}
}

func (m *model) windowTitle() string {
	title := screen.Line(cli.JoinSet(": ", m.chat.Agent, m.chat.Title))
	if len(m.chat.OpenRequests) > 0 {
		return fmt.Sprintf("(%d) %s", len(m.chat.OpenRequests), title)
	}
	return title
}

// layout is lower than the screen, so that there is always a row to print in.
func (m *model) layout() (lines []tui.Line, cursor *tea.Cursor) {
	room := m.Height - 1
	take := func(lines []tui.Line, most int) []tui.Line {
		lines = lines[:max(min(len(lines), most, room), 0)]
		room -= len(lines)
		return lines
	}
	status := take([]tui.Line{m.statusLine()}, 1)
	remark := take(m.RemarkLines(), room/3)
	var field []tui.Line
	if m.Prompt != nil {
		share := room - 1
		if m.Prompt.Request != nil {
			share = max(share*2/3, 2)
		}
		field, cursor = m.PromptLines(min(share, 16))
		if cursor == nil { // A hidden one could be anywhere, and a resize has to know where it is.
			cursor = tea.NewCursor(0, len(field))
			cursor.Blink = !m.Calm
		}
		field = append(field, m.PromptHints())
	} else {
		field, cursor = m.inputLines(max(room/3, 1))
		field = append(field, m.offerLines(room/2-1)...)
	}
	field = take(field, room)
	card := take(m.cardLines(room), room)
	queue := take(m.queueLines(), room/2)
	activity := take(m.activityLines(), room)
	gap := take([]tui.Line{nil}, 1)
	live := m.liveLines()
	if len(m.waiting) > 0 {
		room = min(room, m.Height/2) // The rest of the screen is what one print can fill.
	}
	lines = slices.Concat(live[max(len(live)-room, 0):], gap, activity, queue, card)
	if cursor != nil {
		cursor.Y += len(lines)
	}
	return slices.Concat(lines, field, remark, status), cursor
}

func (m *model) inputLines(height int) ([]tui.Line, *tea.Cursor) {
	text, x, y := m.input.Lines(m.Ruler, m.room()-2)
	mark, note := screen.Cyan.Of("❯ "), tui.Line(nil)
	if m.input.Text() == "" {
		text = []tui.Line{{screen.Dim.Of("Message, /help, @file or !command")}}
	} else if strings.HasPrefix(m.input.Text(), "!") {
		mark.Style, note = screen.Yellow, tui.Line{screen.Yellow.Of("runs here, without the agent")}
	}
	rows := min(len(text), height)
	top := tui.Window(0, y, rows, len(text))
	if rows < len(text) {
		note = tui.Line{screen.Dim.Of(fmt.Sprintf("row %d of %d", y+1, len(text)))}
	}
	rule := tui.Line{screen.Dim.Of(strings.Repeat("─", m.room()))}
	if note != nil {
		rule = m.Rule(note, nil, m.room())
	}
	cursor := tea.NewCursor(x+2, y-top+1)
	cursor.Blink = !m.Calm
	return append([]tui.Line{rule}, tui.Hang(mark, tui.Spaces(2), text)[top:top+rows]...), cursor
}

// activityLines say what is going on, and what keeps it from going on.
func (m *model) activityLines() (lines []tui.Line) {
	chat := m.chat
	if m.away {
		return m.Prose(screen.Red.Of("Lost deckd; waiting for it to return."), m.room())
	}
	if note := cli.JoinSet(" ", chat.BudgetNote, chat.WatchdogNote); note != "" {
		lines = m.Prose(screen.Yellow.Of(note), m.room())
	}
	doing, since := m.pending, ""
	switch {
	case doing != "":
	case chat.State == deck.Errored && len(m.outbox) == 0 && !m.endsInError():
		return append(lines, m.Prose(screen.Red.Of("The turn failed: "+chat.Reason), m.room())...)
	case chat.State == deck.Waiting && len(chat.OpenRequests) == 0:
		return append(lines, m.Prose(screen.Yellow.Of("It waits in its own terminal: "+chat.Reason), m.room())...)
	case chat.State == deck.Working:
		if len(m.live) > 0 && m.live[len(m.live)-1].Kind == deck.ReplyBlock {
			chat.Activity = "writing"
		}
		doing = cmp.Or(sessions.Doing(deck.Session{State: chat.State, Activity: chat.Activity, Reason: chat.Reason, Stopping: chat.Stopping, Subagents: chat.Subagents}), "working")
		since = screen.Span(m.Now.Sub(chat.Since))
	case len(m.outbox) > 0 && !busy(chat):
		doing = "sending"
	default:
		return lines
	}
	mark := "◦"
	if m.Calm {
		since = ""
	} else {
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		mark = string(frames[m.Now.UnixMilli()/spinEvery.Milliseconds()%int64(len(frames))])
		m.WakeAt(m.Now.Truncate(spinEvery).Add(spinEvery))
	}
	if m.stoppable() {
		since = cli.JoinSet(" · ", since, "Esc stops")
	}
	return append(lines, tui.Line{screen.Cyan.Of(mark + " " + screen.Line(doing)), screen.Dim.Of("  " + since)})
}

func (m *model) endsInError() bool {
	return len(m.blocks) > 0 && m.blocks[len(m.blocks)-1].Kind == deck.ErrorBlock
}

func (m *model) queueLines() (lines []tui.Line) {
	queue := m.queued()
	row := func(state, text string) tui.Line {
		return tui.Line{screen.Dim.Of("  " + state + ": "), m.Simple(tui.Plain(screen.Line(deck.Line(text, 4*m.Width))))}
	}
	for _, message := range queue[:min(len(queue), queueRows)] {
		lines = append(lines, row("queued", message.Text))
	}
	if len(queue) > 0 {
		reason := ""
		if !busy(m.chat) {
			reason = queue[0].Reason
		}
		lines = append(lines, tui.Line{screen.Dim.Of("  " + cli.JoinSet(" · ", deck.Count(len(queue), "message"), reason, "/queue sends now, edits or removes"))})
	}
	for i, text := range m.outbox {
		// The stream may tell of a message before its call returns.
		if i > 0 || !m.sending || !m.arrived(text) {
			lines = append(lines, row("sending", text))
		}
	}
	return lines
}

func (m *model) arrived(text string) bool {
	last := len(m.chat.Messages) - 1
	return last >= 0 && m.chat.Messages[last].At.After(m.sentAt) && strings.HasPrefix(text, strings.TrimSuffix(m.chat.Messages[last].Text, "…"))
}
