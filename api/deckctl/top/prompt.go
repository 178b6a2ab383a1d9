package top

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// confirmAfter keeps two letters of a typed word from being an order and its confirmation.
const confirmAfter = 300 * time.Millisecond

// prompt takes all keys until the person ends it. Nothing else may, or what they type would turn into shortcuts.
type prompt struct {
	title   string
	note    func() string
	request *deck.Request // the one that it answers

	options    []line
	cursor     int    // an option, or len(options) for the editor, or -1
	ticked     []bool // where several can be chosen
	unnumbered bool
	editor     *editor
	// yesFrom is set on a question that only y answers.
	yesFrom time.Time

	// submit ends the prompt, unless it fails or opens another.
	submit func(*prompt) error
	cancel func(*prompt)
}

func (p *prompt) typing() bool { return p.editor != nil && p.cursor == len(p.options) }

func (p *prompt) typed() string {
	if p.editor == nil {
		return ""
	}
	return p.editor.text()
}

// chosen returns the ticked options, or else the one under the cursor.
func (p *prompt) chosen() (chosen []int) {
	for i := range p.options {
		if p.ticked != nil && p.ticked[i] || !slices.Contains(p.ticked, true) && i == p.cursor {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

func (m *model) confirm(question string, yes func()) {
	m.prompt = &prompt{title: question, yesFrom: m.now.Add(confirmAfter), submit: func(*prompt) error {
		yes()
		return nil
	}}
}

func (m *model) menu(title string, labels []string, cursor int, pick func(int) error) {
	m.prompt = &prompt{title: title, cursor: cursor, submit: func(p *prompt) error {
		if p.cursor < 0 {
			return errors.New("choose one first")
		}
		return pick(p.cursor)
	}}
	for _, label := range labels {
		m.prompt.options = append(m.prompt.options, line{plain(screen.RevealLine(label))})
	}
}

func (m *model) paste(text string) {
	p := m.prompt
	if p == nil || p.editor == nil {
		m.say("A paste is text, not keys. Press c to write to a session.")
		return
	}
	p.cursor = len(p.options)
	if err := p.editor.insert(text); err != nil {
		m.fail(err)
	}
}

func (m *model) pressInPrompt(p *prompt, key tea.KeyPressMsg) (err error) {
	name, confirming := key.String(), !p.yesFrom.IsZero()
	rows := len(p.options)
	if p.editor != nil {
		rows++
	}
	switch number, _ := strconv.Atoi(name); {
	case name == "pgdown" || name == "space" && confirming:
		m.scroll += m.drawn.page
	case name == "pgup":
		m.scroll -= m.drawn.page
	case confirming && name == "y" && m.now.Before(p.yesFrom):
	case name == "esc" || name == "ctrl+c" || confirming && name != "y":
		if m.prompt = nil; p.cancel != nil {
			p.cancel(p)
		}
	case name == "enter" || confirming:
		if err = p.submit(p); err == nil && m.prompt == p {
			m.prompt = nil
		}
	case name == "up" || name == "shift+tab" || name == "k" && !p.typing():
		p.cursor = max(p.cursor-1, 0)
	case name == "down" || name == "tab" || name == "j" && !p.typing():
		p.cursor = min(p.cursor+1, rows-1)
	case p.typing():
		return p.editor.press(key)
	case number >= 1 && number <= rows && !p.unnumbered:
		p.cursor = number - 1
		fallthrough
	case name == "space":
		if p.cursor >= 0 && p.cursor < len(p.ticked) {
			p.ticked[p.cursor] = !p.ticked[p.cursor]
		}
	}
	return err
}

func (p *prompt) hints() []hint {
	switch {
	case !p.yesFrom.IsZero():
		return []hint{{"y", "yes"}, {"n", "no"}}
	case len(p.options) == 0:
		return []hint{{"Enter", "done"}, {"Esc", "cancel"}, {"Ctrl-J", "new line"}}
	case p.ticked != nil:
		return []hint{{"↑↓", "move"}, {"Space", "tick"}, {"Enter", "done"}, {"Esc", "cancel"}}
	}
	return []hint{{"↑↓", "choose"}, {"Enter", "done"}, {"Esc", "cancel"}}
}

// promptLines are at most so many, and always hold the row of the cursor.
func (m *model) promptLines(height int) (lines []line, cursor *tea.Cursor) {
	p := m.prompt
	title := (screen.Bold + ";" + screen.Cyan).Of(p.title)
	if !p.yesFrom.IsZero() {
		m.wakeAt(p.yesFrom)
		lines = indent(m.prose((screen.Bold + ";" + screen.Yellow).Of(p.title), m.width-1))
		return lines[:min(len(lines), height)], nil
	}
	head := []line{m.rule(line{title}, nil, m.width)}
	if m.measure(line{title}) > m.width-4 {
		head = indent(m.prose(title, m.width-1))
	}
	if p.note != nil && p.note() != "" {
		head = append(head, indent(m.prose(screen.Yellow.Of(p.note()), m.width-1))...)
	}
	head = head[:min(len(head), height/2)]
	number := func(i int) screen.Styled {
		if p.unnumbered || i > 8 {
			return spaces(2)
		}
		return screen.Dim.Of(fmt.Sprint(i+1, " "))
	}
	x, y := 0, 0
	for i, option := range p.options {
		row := line{marker(i == p.cursor), number(i)}
		if p.ticked != nil {
			row = append(row, plain(map[bool]string{true: "[x] ", false: "[ ] "}[p.ticked[i]]))
		}
		if lines = append(lines, m.fold(highlight(append(row, option...), i == p.cursor), m.width)...); i == p.cursor {
			y = len(lines) - 1
		}
	}
	if p.editor != nil {
		start := line{screen.Cyan.Of(" > ")}
		if len(p.options) > 0 {
			start = line{marker(p.typing()), number(len(p.options))}
		}
		text, column, row := p.editor.lines(m.ruler, m.width-3)
		if p.typed() == "" && len(p.options) > 0 {
			text = []line{{screen.Dim.Of("your own words")}}
		}
		if p.typing() {
			x, y = min(column+3, m.width-1), row+len(lines)
		}
		lines = append(lines, m.beside([]line{start}, 3, plain(""), text)...)
	}
	rows := min(len(lines), height-len(head))
	top := window(0, y, rows, len(lines))
	if p.typing() && rows > 0 {
		cursor = tea.NewCursor(x, len(head)+y-top)
		cursor.Blink = !m.calm
	}
	return append(head, lines[top:top+rows]...), cursor
}
