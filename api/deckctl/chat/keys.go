package chat

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// quitWindow is how long a second Ctrl-C quits.
const quitWindow = 4 * time.Second

func (m *model) press(key tea.KeyPressMsg) {
	if m.lent {
		return
	}
	m.Remark = screen.Styled{}
	if m.Prompt != nil {
		m.PressInPrompt(key)
		return
	}
	name := key.String()
	if m.refreshOffers(); m.pressInOffers(name) || m.pressOnCard(name) || m.pressShortcut(name) {
		return
	}
	m.noteTyping()
	var err error
	switch older := name == "up" || name == "ctrl+p"; {
	case name == "enter" && strings.HasSuffix(m.input.Before, `\`):
		m.input.Before = strings.TrimSuffix(m.input.Before, `\`) + "\n"
	case name == "enter":
		err = m.submit()
	case older || name == "down" || name == "ctrl+n":
		if !m.input.Climb(older) {
			m.setInput(m.history.step(older, m.input.Text()))
		}
	default:
		err = m.input.Press(key)
	}
	if m.refreshOffers(); err != nil {
		m.Fail(err)
	}
}

// pressShortcut reports whether a key is one that edits no text.
func (m *model) pressShortcut(name string) bool {
	empty := m.input.Text() == ""
	switch {
	case name == "esc", name == "ctrl+c" && empty && m.stoppable() && !m.chat.Stopping && !m.away && !m.quitting:
		m.interrupt()
	case name == "ctrl+c" && !empty:
		m.remember(m.input.Text())
		m.setInput("")
		m.noteTyping()
	case name == "ctrl+c" && m.Now.After(m.quitBy):
		m.quitBy = m.Now.Add(quitWindow)
		m.Say("Ctrl-C again leaves.")
	case name == "ctrl+c", name == "ctrl+d" && empty:
		m.quit()
	case name == "ctrl+l":
		m.clear()
	case name == "ctrl+o":
		m.unfold()
	case name == "ctrl+r":
		m.offers = offers{searching: true}
		m.refreshOffers()
	case name == "ctrl+z" && runtime.GOOS != "windows":
		m.lend(tea.Suspend)
	default:
		return false
	}
	return true
}

func (m *model) paste(text string) {
	if m.PasteInPrompt(text) {
		return
	}
	m.noteTyping()
	if err := m.input.Insert(text); err != nil {
		m.Fail(err)
	}
	m.offers.dismiss(m.input.Text())
}

func (m *model) setInput(text string) {
	m.input.Before, m.input.After = text, ""
	m.offers.dismiss(text)
}

func (m *model) remember(text string) {
	if err := m.history.add(text); err != nil {
		m.Warn("The history cannot be kept: " + err.Error())
	}
}

// submit acts on the input, which keeps its text if that fails.
func (m *model) submit() (err error) {
	text := strings.TrimRightFunc(m.input.Text(), unicode.IsSpace)
	if text == "" {
		return nil
	}
	if m.Now.Before(m.sendFrom) {
		return errors.New("the request was settled elsewhere, so nothing was sent; Enter sends this as a message")
	}
	name, rest := splitCommand(text)
	own := slices.IndexFunc(m.commands(), func(c command) bool { return c.name == name })
	m.setInput("")
	switch {
	case text[0] == '!':
		err = m.runLocally(text[1:])
	case own >= 0:
		err = m.commands()[own].run(rest)
	case name != "" && m.menu != nil && len(m.menu.Commands) > 0 && !slices.ContainsFunc(m.menu.Commands, func(c deck.SlashCommand) bool { return c.Name == name }):
		err = fmt.Errorf("there is no command /%s; a space before it makes it text", name)
	default:
		if err = deck.CheckText(text); err == nil {
			m.send(text)
		}
	}
	if err != nil {
		m.setInput(text)
		return err
	}
	m.remember(text)
	return nil
}

// splitCommand takes a text such as "/model opus" apart. A path is no command.
func splitCommand(text string) (name, rest string) {
	word := text[:strings.IndexFunc(text+" ", unicode.IsSpace)]
	if name, slashed := strings.CutPrefix(word, "/"); slashed && !strings.Contains(name, "/") {
		return name, strings.TrimSpace(text[len(word):])
	}
	return "", ""
}
