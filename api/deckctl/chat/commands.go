package chat

import (
	"errors"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

// command is one of deckctl's own. It hides an agent's command of the same name.
type command struct {
	name, hint, about string
	run               func(rest string) error
}

func (m *model) commands() []command {
	always := func(act func()) func(string) error {
		return func(string) error {
			act()
			return nil
		}
	}
	return []command{
		{"help", "", "List the commands and keys", always(m.help)},
		{"new", "", "Start a new conversation", m.unhurried(always(m.startOver))},
		{"sessions", "[WORDS]", "Go on with another conversation", m.unhurried(m.chooseSession)},
		{"engine", "[AGENT]", "Switch agent, with a handoff", m.unhurried(m.chooseAgent)},
		{"model", "[NAME]", "Change the model", m.changeModel},
		{"models", "[WORDS]", "Choose among the models", m.chooseModel},
		{"effort", "[NAME]", "Change how hard the model thinks", m.chooseEffort},
		{"mode", "[NAME]", "Change the permission mode", m.chooseMode},
		{"queue", "", "Send now, edit or remove a queued message", m.chooseQueued},
		{"fork", "", "Branch off after a message", m.unhurried(m.chooseFork)},
		{"compact", "[FOCUS]", "Have the agent sum the conversation up", m.compact},
		{"clear", "", "Clear the screen; the agent forgets nothing", always(m.clear)},
		{"copy", "", "Copy the last reply", m.copyReply},
		{"quit", "", "Leave; a running turn goes on", always(m.quit)},
	}
}

// unhurried keeps the conversation from being swapped while a message is on its way to it.
func (m *model) unhurried(run func(string) error) func(string) error {
	return func(rest string) error {
		if m.sending || m.pending != "" {
			return errors.New("the agent is still starting or taking a message; try again in a moment")
		}
		return run(rest)
	}
}

func (m *model) help() {
	rows := [][2]string{}
	for _, c := range m.commands() {
		rows = append(rows, [2]string{cli.JoinSet(" ", "/"+c.name, c.hint), c.about})
	}
	var lines []tui.Line
	for _, row := range append(rows, [][2]string{
		{"/", "List these with the agent's own commands and skills"},
		{"@FILE", "Name a file; an image is attached"},
		{"!COMMAND", "Run a command here, without the agent"},
		{},
		{"Enter", "Send, or queue while a turn runs"},
		{"Shift-Enter", `Break the line; so do Alt-Enter, Ctrl-J and \ Enter`},
		{"Esc", "Stop the turn, and take your queued messages back"},
		{"Up, Down, Ctrl-R", "Recall or search earlier inputs"},
		{"Ctrl-A E K U W Y", "Edit as in a shell; so do Alt-B, F and D"},
		{"Ctrl-O", "Print in full the last text that was cut short"},
		{"Ctrl-C, Ctrl-D", "Empty the input, stop or leave; leave"},
	}...) {
		const column = 20
		key := tui.Line{screen.Cyan.Of("  " + row[0])}
		if m.room() < 2*column {
			lines = append(lines, m.Wrap(append(key, tui.Plain(" "+row[1])), m.room())...)
		} else {
			lines = append(lines, m.Beside([]tui.Line{key}, column, tui.Plain(""), m.Wrap(tui.Line{tui.Plain(row[1])}, m.room()-column))...)
		}
	}
	m.print(lines)
}

func (m *model) compact(focus string) error {
	if m.chat.ID == "" {
		return errors.New("there is nothing to compact yet")
	}
	m.send(cli.JoinSet(" ", "/compact", focus))
	return nil
}

func labels[T any](items []T, label func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, screen.Line(deck.Line(label(item), deck.SummaryLimit)))
	}
	return texts
}

// pick opens a menu of a row for each label. One that deckd's answer opens must not take the keys from somebody who is typing.
func (m *model) pick(title string, texts []string, cursor int, chosen func(int)) {
	if m.Prompt != nil || m.input.Text() != "" {
		return
	}
	m.Menu(title, texts, max(cursor, 0), func(i int) error {
		chosen(i)
		return nil
	})
	for i, option := range m.Prompt.Options {
		if m.Measure(option) > m.room()-3 {
			m.Prompt.Options[i] = m.Fit(option, m.room()-3)
		}
	}
}
