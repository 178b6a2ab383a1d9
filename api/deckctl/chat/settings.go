package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// withMenu calls back once the agent has said what it offers, which may take starting it.
func (m *model) withMenu(use func(deck.ChatMenu)) {
	if m.menu != nil {
		use(*m.menu)
		return
	}
	m.Say("Asking %s…", m.chat.Agent)
	m.loadMenu(func(menu deck.ChatMenu) {
		m.Remark = screen.Styled{}
		use(menu)
	}, m.Fail)
}

func (m *model) loadMenu(use func(deck.ChatMenu), fail func(error)) {
	of := m.conversation
	m.menuAsked = true
	then := func(menu deck.ChatMenu, err error) {
		switch {
		case of != m.conversation:
		case err != nil:
			fail(err)
		default:
			m.menu = &menu
			use(menu)
		}
	}
	// Only a call that names a place takes this terminal's environment.
	if m.chat.Origin == deck.InChat && m.chat.PID != 0 {
		tui.Try(&m.Base, ops.ChatMenu, ref(m.chat), then)
	} else {
		tui.TryOn(&m.Base, cli.WorkerOf(m.chat.Session), ops.NewChatMenu, place(m.chat), then)
	}
}

// set changes settings: those of a chat that is yet to start, here.
func (m *model) set(choices ops.ChatChoices, done func()) {
	switch settings := &m.chat.Settings; {
	case m.pending != "":
		m.Warn("The agent is still starting; try again in a moment.")
	case m.chat.ID != "":
		tui.Do(&m.Base, ops.SetChat, change(m.chat, choices), func(deck.Chat) { done() })
	default:
		if choices.Model != nil {
			settings.Model, settings.Effort = *choices.Model, ""
		}
		settings.Effort, settings.Mode = *cmp.Or(choices.Effort, &settings.Effort), *cmp.Or(choices.Mode, &settings.Mode)
		done()
	}
}

func (m *model) setModel(name string) {
	m.set(ops.ChatChoices{Model: &name}, func() { m.Say("Model: %s", name) })
}

func (m *model) changeModel(name string) error {
	if name == "" {
		return m.chooseModel("")
	}
	m.setModel(name)
	return nil
}

func (m *model) isChosen(model deck.ChatModel) bool {
	return model.Name == m.chat.Settings.Model || m.chat.Settings.Model == "" && model.Default
}

func (m *model) chooseModel(words string) error {
	m.withMenu(func(menu deck.ChatMenu) {
		label := func(model deck.ChatModel) string { return cli.JoinSet(": ", model.Name, model.Label) }
		models := slices.DeleteFunc(slices.Clone(menu.Models), func(model deck.ChatModel) bool {
			return !strings.Contains(strings.ToLower(label(model)), strings.ToLower(words))
		})
		if len(models) == 0 {
			m.Warn("No such model is listed; /model NAME takes any.")
			return
		}
		m.pick("Model", labels(models, label), slices.IndexFunc(models, m.isChosen), func(i int) { m.setModel(models[i].Name) })
	})
	return nil
}

func (m *model) chooseEffort(name string) error {
	m.withMenu(func(menu deck.ChatMenu) {
		var efforts []string
		if i := slices.IndexFunc(menu.Models, m.isChosen); i >= 0 {
			efforts = menu.Models[i].Efforts
		} else if name != "" {
			efforts = []string{name} // Of a model that is not listed, only the agent knows.
		}
		m.choose("effort", name, efforts, efforts, cmp.Or(m.chat.Settings.Effort, m.chat.Effort), func(name string) {
			m.set(ops.ChatChoices{Effort: &name}, func() { m.Say("Effort: %s", name) })
		})
	})
	return nil
}

func (m *model) chooseMode(name string) error {
	m.withMenu(func(menu deck.ChatMenu) {
		names := labels(menu.Modes, func(mode deck.Mode) string { return mode.Name })
		texts := labels(menu.Modes, func(mode deck.Mode) string { return cli.JoinSet(": ", mode.Name, mode.Label) })
		m.choose("mode", name, names, texts, cmp.Or(m.chat.Settings.Mode, m.chat.Mode), func(name string) {
			if inTerminal(m.chat) {
				tui.Do(&m.Base, ops.SetMode, ops.NewMode{SessionRef: ref(m.chat), Mode: name}, func(now deck.Modes) { m.Say("Mode: %s", now.Current) })
			} else {
				m.set(ops.ChatChoices{Mode: &name}, func() { m.Say("Mode: %s", name) })
			}
		})
	})
	return nil
}

// choose takes the name that was typed, or else asks for one.
func (m *model) choose(what, typed string, names, texts []string, current string, set func(name string)) {
	switch {
	case len(names) == 0:
		m.Warn("There is no " + what + " to choose here.")
	case typed == "":
		m.pick("Choose the "+what, texts, slices.Index(names, current), func(i int) { set(names[i]) })
	case slices.Contains(names, typed):
		set(typed)
	default:
		m.Fail(fmt.Errorf("there is no %s %q; use %s", what, typed, strings.Join(names, ", ")))
	}
}
