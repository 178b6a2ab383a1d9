package chat

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/terminals"
	"deckd/api/ops"
	"deckd/drivers/git"
)

// conversation returns the one that the flags name. A new one has no id: it starts with its first message.
func (o *options) conversation(ctx context.Context) (chat deck.Chat, err error) {
	if o.resume == "" {
		if chat.Session, err = o.whereabouts(ctx); err != nil {
			return chat, err
		}
	}
	name := o.resume
	if o.latest {
		if name, err = o.latestIn(ctx, chat); err != nil {
			return chat, err
		}
	}
	wanted := o.settings
	wanted.Yolo = false // It is set only once a stream holds it.
	if name == "" {
		chat.Settings = wanted
		return chat, nil
	}
	if chat, err = cli.Call(ctx, o.Env, ops.GetChat, ops.SessionRef{ID: name}); err != nil {
		return chat, err
	}
	if o.agent != "" && o.agent != chat.Agent {
		return chat, fmt.Errorf("that conversation is with %s; leave --agent out, and switch with /engine %s", chat.Agent, o.agent)
	}
	choices := choicesOf(wanted)
	if chat.Settings.Yolo && !o.settings.Yolo && !inTerminal(chat) {
		choices.Yolo = new(false)
		o.Note("Yolo was on in this chat, and is now off.")
	}
	if choices == (ops.ChatChoices{}) {
		return chat, nil
	}
	changed, err := cli.Call(ctx, o.Env, ops.SetChat, change(chat, choices))
	chat.Settings = changed.Settings // Its state stays as it was found, which says whether it was on the board.
	return chat, err
}

// whereabouts returns the machine, folder and agent of a new chat.
func (o *options) whereabouts(ctx context.Context) (s deck.Session, err error) {
	machine, err := cli.FindMachine(ctx, o.Env, o.machine)
	if err != nil {
		return s, err
	}
	if machine.Local {
		if s.Cwd, err = terminals.Folder(o.dir); err != nil {
			return s, err
		}
		if info, err := os.Stat(s.Cwd); err != nil || !info.IsDir() {
			return s, cli.Usagef("there is no folder %q", s.Cwd)
		}
		s.Agent, err = o.localAgent(ctx, s)
		return s, err
	}
	offer, err := cli.Call(client.OnMachine(ctx, machine.Name), o.Env, ops.ChatOptions, ops.None{})
	if err != nil {
		return s, err
	}
	s.Machine, s.Relayed = machine.Name, true
	s.Agent = cmp.Or(o.agent, o.usualAgent(func(agent string) bool { return slices.Contains(offer.Agents, agent) }))
	s.Cwd, err = cli.OfferedFolder(machine.Name, o.dir, offer.Folders)
	return s, err
}

func (o *options) latestIn(ctx context.Context, chat deck.Chat) (string, error) {
	dir, filter := chat.Cwd, ops.ChatFilter{Agent: o.agent, Wait: true}
	if !chat.Relayed {
		filter.Project = git.Project(dir)
	}
	for {
		list, err := cli.Call(on(ctx, chat), o.Env, ops.ListChats, filter)
		if i := slices.IndexFunc(list.Chats, func(c deck.ListedChat) bool { return c.Cwd == dir }); i >= 0 {
			return list.Chats[i].ID, nil
		}
		if filter.Offset += len(list.Chats); !list.More {
			return "", cmp.Or(err, fmt.Errorf("there is no conversation in %s yet; leave -c out to start one", dir))
		}
	}
}

// inTerminal reports whether the conversation runs where deckd does not drive it.
func inTerminal(chat deck.Chat) bool {
	return chat.ID != "" && chat.Origin != deck.InChat && chat.State != deck.Ended
}

func busy(chat deck.Chat) bool { return chat.State == deck.Working || chat.State == deck.Waiting }

func ref(chat deck.Chat) ops.SessionRef { return ops.SessionRef{ID: chat.ID} }

// on sends a call that names no session to the chat's machine.
func on(ctx context.Context, chat deck.Chat) context.Context {
	return client.OnMachine(ctx, cli.WorkerOf(chat.Session))
}

// environment is this terminal's, which never leaves the machine.
func environment(chat deck.Chat) ops.Environment {
	if chat.Relayed {
		return ops.Environment{}
	}
	return ops.Environment{Env: os.Environ()}
}

// beside returns a chat that is yet to start, where another is.
func beside(other deck.Chat, agent string) (chat deck.Chat) {
	chat.Agent, chat.Cwd, chat.Machine, chat.Relayed = agent, other.Cwd, other.Machine, other.Relayed
	return chat
}

func place(chat deck.Chat) ops.ChatPlace {
	return ops.ChatPlace{Agent: chat.Agent, Dir: chat.Cwd, Environment: environment(chat)}
}

func change(chat deck.Chat, choices ops.ChatChoices) ops.ChatChange {
	return ops.ChatChange{SessionRef: ref(chat), ChatChoices: choices, Environment: environment(chat)}
}

func choicesOf(settings deck.ChatSettings) ops.ChatChoices {
	named := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	return ops.ChatChoices{Model: named(settings.Model), Effort: named(settings.Effort), Mode: named(settings.Mode)}
}

func start(ctx context.Context, env *cli.Env, chat deck.Chat) (deck.Chat, error) {
	return cli.Call(on(ctx, chat), env, ops.StartChat, ops.NewChat{ChatPlace: place(chat), ChatChoices: choicesOf(chat.Settings)})
}

// say sends a message with the images that it names. With yolo, a stream must hold that already.
func say(ctx context.Context, env *cli.Env, chat deck.Chat, text string, yolo bool) (deck.Message, error) {
	if yolo && !chat.Settings.Yolo {
		if _, err := cli.Call(ctx, env, ops.SetChat, change(chat, ops.ChatChoices{Yolo: &yolo})); err != nil {
			return deck.Message{}, err
		}
	}
	message := ops.ChatMessage{SessionRef: ref(chat), Text: text, Environment: environment(chat)}
	if !chat.Relayed {
		message.Images = namedImages(chat.Cwd, text)
	}
	return cli.Call(ctx, env, ops.SendChat, message)
}

// removeIfEmpty takes a chat off the board that never got a message.
func removeIfEmpty(ctx context.Context, env *cli.Env, id string) bool {
	chat, err := cli.Call(ctx, env, ops.GetSession, ops.SessionRef{ID: id})
	arrives := func(m deck.Message) bool { return m.Status != deck.MessageFailed && m.Status != deck.MessageCancelled }
	if err != nil || chat.Origin != deck.InChat || slices.ContainsFunc(chat.Messages, arrives) {
		return false
	}
	if thread, err := cli.Call(ctx, env, ops.ReadThread, ops.ThreadPage{SessionRef: ops.SessionRef{ID: id}, Limit: 1}); err != nil || len(thread.Blocks) > 0 {
		return false
	}
	_, err = cli.Call(ctx, env, ops.RemoveSession, ops.SessionRef{ID: id})
	return err == nil
}
