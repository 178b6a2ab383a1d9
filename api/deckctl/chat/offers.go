package chat

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

const offerRows = 8

// offers are the completions under the input: commands, files or, after Ctrl-R, earlier inputs.
type offers struct {
	items     []offer
	cursor    int
	from      int    // the byte of the input from which one replaces it
	basis     string // what they were found for
	dismissed *string
	searching bool
}

type offer struct {
	text, label, about string
	runs               bool // Enter also submits it
}

// dismiss hides the offers until the input is another text.
func (o *offers) dismiss(input string) { *o = offers{dismissed: &input} }

func (m *model) refreshOffers() {
	o, before := &m.offers, m.input.Before
	basis := fmt.Sprint(m.menu != nil, m.files.readAt.UnixNano(), len(m.input.After), " ", before)
	if o.dismissed != nil && *o.dismissed == m.input.Text() || o.basis == basis {
		return
	}
	*o = offers{basis: basis, searching: o.searching}
	name, rest := splitCommand(before)
	switch word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]; {
	case o.searching:
		o.items = m.historyOffers(m.input.Text())
	case m.input.After == "" && rest == "" && word == before && (name != "" || before == "/"):
		o.items = m.commandOffers(name)
	case strings.HasPrefix(word, "@") && !strings.HasPrefix(before, "!"):
		o.from, o.items = len(before)-len(word), m.fileOffers(strings.Trim(word[1:], `"`))
	}
}

func (m *model) historyOffers(words string) (items []offer) {
	words, known := strings.ToLower(words), map[string]bool{}
	for _, entry := range slices.Backward(m.history.entries) {
		if !known[entry] && strings.Contains(strings.ToLower(entry), words) {
			known[entry], items = true, append(items, offer{text: entry, label: deck.Line(entry, 4*m.Width)})
		}
	}
	return items
}

// commandOffers put those first whose name starts with what is typed.
func (m *model) commandOffers(typed string) (items []offer) {
	known := map[string]bool{}
	add := func(name, hint, about string, own bool) {
		if !known[name] && strings.Contains(strings.ToLower(name), strings.ToLower(typed)) {
			// A letter or two must not set an agent's command off.
			items = append(items, offer{"/" + name + " ", cli.JoinSet(" ", "/"+name, hint), about, name == typed || own && strings.HasPrefix(name, typed)})
		}
		known[name] = true
	}
	for _, c := range m.commands() {
		add(c.name, c.hint, c.about, true)
	}
	if m.menu != nil {
		for _, c := range m.menu.Commands {
			add(c.Name, c.Hint, cli.JoinSet(": ", map[bool]string{true: "skill"}[c.Skill], c.Description), false)
		}
	} else if !m.menuAsked {
		m.loadMenu(func(deck.ChatMenu) {}, func(error) {}) // Its own commands are offered all the same.
	}
	rank := func(o offer) int {
		return slices.Index([]bool{o.text == "/"+typed+" ", strings.HasPrefix(o.text, "/"+typed), true}, true)
	}
	slices.SortStableFunc(items, func(a, b offer) int { return rank(a) - rank(b) })
	return items
}

// pressInOffers reports whether the offers have taken a key.
func (m *model) pressInOffers(name string) bool {
	o := &m.offers
	switch {
	case len(o.items) == 0 && !o.searching:
		return false
	case name == "esc", name == "ctrl+g":
		o.dismiss(m.input.Text())
	case len(o.items) == 0:
		return name == "enter"
	case name == "up", name == "ctrl+p", name == "shift+tab":
		o.cursor = (o.cursor + len(o.items) - 1) % len(o.items)
	case name == "down", name == "ctrl+n", name == "ctrl+r" && o.searching:
		o.cursor = (o.cursor + 1) % len(o.items)
	case name == "tab", name == "enter":
		return !m.accept(o.items[o.cursor], name == "enter")
	default:
		return false
	}
	return true
}

// accept completes the input, and reports whether Enter goes on to submit it.
func (m *model) accept(chosen offer, entered bool) (submits bool) {
	if m.offers.searching {
		m.setInput(chosen.text)
		return false
	}
	typed := m.input.Before[m.offers.from:]
	m.input.Before = m.input.Before[:m.offers.from] + chosen.text
	if strings.HasSuffix(chosen.text, " ") {
		m.offers.dismiss(m.input.Text())
	}
	m.refreshOffers()
	return entered && (chosen.runs || typed == strings.TrimSpace(chosen.text))
}

func (m *model) offerLines(height int) (lines []tui.Line) {
	m.refreshOffers()
	o := &m.offers
	rows := max(min(len(o.items), offerRows, height), 0)
	top, width := tui.Window(0, o.cursor, rows, len(o.items)), 0
	for _, item := range o.items[top : top+rows] {
		width = max(width, min(m.Measure(tui.Line{tui.Plain(item.label)}), m.Width/2))
	}
	for i, item := range o.items[top : top+rows] {
		row := tui.Line{m.Simple(tui.Plain(item.label))}
		if item.about != "" {
			row = append(m.Fit(row, width), m.Simple(screen.Dim.Of("  "+screen.Line(deck.Line(item.about, 4*m.Width)))))
		}
		lines = append(lines, tui.Highlight(append(tui.Line{tui.Marker(top+i == o.cursor), tui.Spaces(1)}, row...), top+i == o.cursor))
	}
	if o.searching {
		lines = append(lines, tui.Line{screen.Dim.Of("  Searching the history; Enter takes one, Esc ends")})
	}
	return lines
}
