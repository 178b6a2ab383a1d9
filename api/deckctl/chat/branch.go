package chat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

const listedSessions = 50

func (m *model) startOver() {
	fresh := beside(m.chat, m.chat.Agent)
	fresh.Settings = deck.ChatSettings{Model: m.chat.Settings.Model, Effort: m.chat.Settings.Effort, Mode: m.chat.Settings.Mode}
	m.open(fresh)
}

func (m *model) chooseSession(words string) error {
	tui.DoOn(&m.Base, cli.WorkerOf(m.chat.Session), ops.ListChats, ops.ChatFilter{Words: words, Limit: listedSessions, Wait: words != ""}, func(list deck.ChatList) {
		chats := slices.DeleteFunc(list.Chats, func(c deck.ListedChat) bool { return c.ID == m.chat.ID })
		if len(chats) == 0 {
			m.Warn("No other conversation was found.")
			return
		}
		m.pick("Go on with", labels(chats, func(c deck.ListedChat) string {
			state := map[bool]string{true: string(c.State)}[c.State != deck.Ended]
			return cli.JoinSet(" · ", deck.Line(cmp.Or(c.Title, c.ID), 60), c.Agent, deck.FolderName(c.Project), m.Env.Ago(c.UpdatedAt), state)
		}), 0, func(i int) { tui.Do(&m.Base, ops.GetChat, ops.SessionRef{ID: chats[i].ID}, m.open) })
	})
	return nil
}

func (m *model) chooseAgent(rest string) error {
	agent, text, _ := strings.Cut(rest, " ")
	if slices.Contains(knownAgents(), agent) {
		m.switchTo(agent, text)
		return nil
	}
	tui.DoOn(&m.Base, cli.WorkerOf(m.chat.Session), ops.ChatOptions, ops.None{}, func(offer deck.ChatOptions) {
		agents := append(cli.ChatAgents(), slices.DeleteFunc(slices.Clone(offer.Agents), func(name string) bool { return slices.Contains(cli.ChatAgents(), name) })...)
		switch {
		case agent == "":
			m.pick("Switch to", labels(agents, func(name string) string {
				return name + map[bool]string{false: " (not on your PATH)"}[slices.Contains(offer.Agents, name) || !m.chat.Relayed && installed(name)]
			}), max(slices.Index(agents, m.chat.Agent), 0), func(i int) { m.switchTo(agents[i], "") })
		case slices.Contains(agents, agent):
			m.switchTo(agent, text)
		default:
			m.Warn("Use one of " + strings.Join(agents, ", ") + ".")
		}
	})
	return nil
}

func (m *model) switchTo(agent, text string) {
	from := m.chat
	switch {
	case agent == from.Agent:
		m.Say("This is %s already.", agent)
	case from.ID == "":
		if m.open(beside(from, agent)); text != "" {
			m.send(text)
		}
	default:
		m.makeChat("Handing over to "+agent, func(ctx context.Context) (deck.Chat, error) {
			return cli.Call(ctx, m.Env, ops.SwitchChat, ops.ChatSwitch{SessionRef: ref(from), Agent: agent, Text: text, Environment: environment(from)})
		}, m.open)
	}
}

func (m *model) chooseFork(string) error {
	prompts := slices.DeleteFunc(slices.Clone(m.blocks), func(e *entry) bool { return e.Kind != deck.UserBlock })
	if slices.Reverse(prompts); len(prompts) == 0 {
		return errors.New("there is no message to fork after yet")
	}
	from := m.chat
	m.pick("Fork after", labels(prompts, func(e *entry) string { return e.Text }), 0, func(i int) {
		m.makeChat("Forking", func(ctx context.Context) (deck.Chat, error) {
			return cli.Call(ctx, m.Env, ops.ForkChat, ops.ChatFork{SessionRef: ref(from), Block: prompts[i].ID, Environment: environment(from)})
		}, func(fork deck.Chat) {
			m.note("Forked as " + fork.ID + "; the original is " + from.ID + ".")
			m.open(fork)
		})
	})
	return nil
}
