package tui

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

// Prompt takes all keys until the person ends it. Nothing else may, or what they type would turn into shortcuts.
type Prompt struct {
	Title   string
	Note    func() string
	Request *deck.Request // the one that it answers

	Options    []Line
	Cursor     int    // an option, or len(Options) for the editor, or -1
	ticked     []bool // where several can be chosen
	unnumbered bool
	Editor     *Editor
	// yesFrom is set on a question that only y answers.
	yesFrom time.Time

	// Submit ends the prompt, unless it fails or opens another.
	Submit func(*Prompt) error
	Cancel func(*Prompt)
}

func (p *Prompt) typing() bool { return p.Editor != nil && p.Cursor == len(p.Options) }

// Typed returns the text of its field.
func (p *Prompt) Typed() string {
	if p.Editor == nil {
		return ""
	}
	return p.Editor.Text()
}

// chosen returns the ticked options, or else the one under the cursor.
func (p *Prompt) chosen() (chosen []int) {
	for i := range p.Options {
		if p.ticked != nil && p.ticked[i] || !slices.Contains(p.ticked, true) && i == p.Cursor {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// Confirm asks a question that only y answers.
func (b *Base) Confirm(question string, yes func()) {
	b.Prompt = &Prompt{Title: question, yesFrom: b.Now.Add(confirmAfter), Submit: func(*Prompt) error {
		yes()
		return nil
	}}
}

// Menu asks for one of some labels.
func (b *Base) Menu(title string, labels []string, cursor int, pick func(int) error) {
	b.Prompt = &Prompt{Title: title, Cursor: cursor, Submit: func(p *Prompt) error {
		if p.Cursor < 0 {
			return errors.New("choose one first")
		}
		return pick(p.Cursor)
	}}
	for _, label := range labels {
		b.Prompt.Options = append(b.Prompt.Options, Line{Plain(screen.RevealLine(label))})
	}
}

// PressInPrompt gives a key to the open prompt.
func (b *Base) PressInPrompt(key tea.KeyPressMsg) {
	if err := b.pressInPrompt(b.Prompt, key); err != nil {
		b.Fail(err)
	}
}

func (b *Base) pressInPrompt(p *Prompt, key tea.KeyPressMsg) (err error) {
	name, confirming := key.String(), !p.yesFrom.IsZero()
	rows := len(p.Options)
	if p.Editor != nil {
		rows++
	}
	switch number, _ := strconv.Atoi(name); {
	case name == "pgdown" || name == "space" && confirming:
		b.Scroll += b.Page
	case name == "pgup":
		b.Scroll -= b.Page
	case confirming && name == "y" && b.Now.Before(p.yesFrom):
	case name == "esc" || name == "ctrl+c" || confirming && name != "y":
		if b.Prompt = nil; p.Cancel != nil {
			p.Cancel(p)
		}
	case name == "enter" || confirming:
		if err = p.Submit(p); err == nil && b.Prompt == p {
			b.Prompt = nil
		}
	case name == "up" || name == "shift+tab" || name == "k" && !p.typing():
		p.Cursor = max(p.Cursor-1, 0)
	case name == "down" || name == "tab" || name == "j" && !p.typing():
		p.Cursor = min(p.Cursor+1, rows-1)
	case p.typing():
		return p.Editor.Press(key)
	case number >= 1 && number <= rows && !p.unnumbered:
		p.Cursor = number - 1
		fallthrough
	case name == "space":
		if p.Cursor >= 0 && p.Cursor < len(p.ticked) {
			p.ticked[p.Cursor] = !p.ticked[p.Cursor]
		}
	}
	return err
}

func (p *Prompt) hints() []Hint {
	switch {
	case !p.yesFrom.IsZero():
		return []Hint{{"y", "yes"}, {"n", "no"}}
	case len(p.Options) == 0:
		return []Hint{{"Enter", "done"}, {"Esc", "cancel"}, {"Ctrl-J", "new line"}}
	case p.ticked != nil:
		return []Hint{{"↑↓", "move"}, {"Space", "tick"}, {"Enter", "done"}, {"Esc", "cancel"}}
	}
	return []Hint{{"↑↓", "choose"}, {"Enter", "done"}, {"Esc", "cancel"}}
}

// PromptLines are at most so many, and always hold the row of the cursor.
func (b *Base) PromptLines(height int) (lines []Line, cursor *tea.Cursor) {
	p := b.Prompt
	title := (screen.Bold + ";" + screen.Cyan).Of(p.Title)
	if !p.yesFrom.IsZero() {
		b.WakeAt(p.yesFrom)
		lines = Indent(b.Prose((screen.Bold + ";" + screen.Yellow).Of(p.Title), b.Width-1))
		return lines[:min(len(lines), height)], nil
	}
	head := []Line{b.Rule(Line{title}, nil, b.Width)}
	if b.Measure(Line{title}) > b.Width-4 {
		head = Indent(b.Prose(title, b.Width-1))
	}
	if p.Note != nil && p.Note() != "" {
		head = append(head, Indent(b.Prose(screen.Yellow.Of(p.Note()), b.Width-1))...)
	}
	head = head[:min(len(head), height/2)]
	number := func(i int) screen.Styled {
		if p.unnumbered || i > 8 {
			return Spaces(2)
		}
		return screen.Dim.Of(fmt.Sprint(i+1, " "))
	}
	x, y := 0, 0
	for i, option := range p.Options {
		row := Line{Marker(i == p.Cursor), number(i)}
		if p.ticked != nil {
			row = append(row, Plain(map[bool]string{true: "[x] ", false: "[ ] "}[p.ticked[i]]))
		}
		if lines = append(lines, b.Fold(Highlight(append(row, option...), i == p.Cursor), b.Width)...); i == p.Cursor {
			y = len(lines) - 1
		}
	}
	if p.Editor != nil {
		start := Line{screen.Cyan.Of(" > ")}
		if len(p.Options) > 0 {
			start = Line{Marker(p.typing()), number(len(p.Options))}
		}
		text, column, row := p.Editor.Lines(b.Ruler, b.Width-3)
		if p.Typed() == "" && len(p.Options) > 0 {
			text = []Line{{screen.Dim.Of("your own words")}}
		}
		if p.typing() {
			x, y = min(column+3, b.Width-1), row+len(lines)
		}
		lines = append(lines, b.Beside([]Line{start}, 3, Plain(""), text)...)
	}
	rows := min(len(lines), height-len(head))
	top := Window(0, y, rows, len(lines))
	if p.typing() && rows > 0 {
		cursor = tea.NewCursor(x, len(head)+y-top)
		cursor.Blink = !b.Calm
	}
	return append(head, lines[top:top+rows]...), cursor
}

// PasteInPrompt reports whether a prompt has taken the text.
func (b *Base) PasteInPrompt(text string) bool {
	p := b.Prompt
	if p == nil || p.Editor == nil {
		return false
	}
	p.Cursor = len(p.Options)
	if err := p.Editor.Insert(text); err != nil {
		b.Fail(err)
	}
	return true
}

// Hint names a key.
type Hint struct{ Key, Effect string }

// Line shows a key, dim while it would not act.
func (h Hint) Line(ready bool) Line {
	if !ready {
		return Line{screen.Dim.Of(" " + h.Key + " " + h.Effect + "…")}
	}
	return Line{screen.Cyan.Of(" " + h.Key), Plain(" " + h.Effect + " ")}
}

// PromptHints names the prompt's keys.
func (b *Base) PromptHints() (row Line) {
	for _, h := range b.Prompt.hints() {
		row = b.Offer(row, h.Line(h.Key != "y" || !b.Now.Before(b.Prompt.yesFrom)), b.Width)
	}
	return row
}
