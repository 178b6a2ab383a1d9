package chat

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/terminals"
	"deckd/api/ops"
	"deckd/drivers/git"
)

// conversation returns the one that the flags name. A new one has no id: it starts with its first message.
func (o *options) conversation(ctx context.Context) (chat deck.Chat, err error) {
	if chat.Cwd, err = terminals.Folder(o.dir); err != nil {
		return chat, err
	}
	if info, err := os.Stat(chat.Cwd); o.resume == "" && (err != nil || !info.IsDir()) {
		return chat, cli.Usagef("there is no folder %q", chat.Cwd)
	}
	name := o.resume
	if o.latest {
		if name, err = o.latestIn(ctx, chat.Cwd); err != nil {
			return chat, err
		}
	}
	wanted := o.settings
	wanted.Yolo = false // It is set only once a stream holds it.
	if name == "" {
		chat.Agent, chat.Settings = cmp.Or(o.agent, o.usualAgent()), wanted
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

func (o *options) latestIn(ctx context.Context, dir string) (string, error) {
	for filter := (ops.ChatFilter{Agent: o.agent, Project: git.Project(dir), Wait: true}); ; {
		list, err := cli.Call(ctx, o.Env, ops.ListChats, filter)
		if i := slices.IndexFunc(list.Chats, func(c deck.ListedChat) bool { return c.Cwd == dir }); i >= 0 {
			return list.Chats[i].ID, nil
		}
		if filter.Offset += len(list.Chats); !list.More {
			return "", cmp.Or(err, fmt.Errorf("there is no conversation in %s yet; leave -c out to start one", dir))
		}
	}
}

func (o *options) usualAgent() string {
	candidates := append([]string{o.memory.Agent}, cli.ChatAgents()...)
	return cmp.Or(candidates[max(slices.IndexFunc(candidates, installed), 0)], cli.ChatAgents()[0])
}

func installed(agent string) bool {
	_, err := exec.LookPath(agent)
	return err == nil
}

// inTerminal reports whether the conversation runs where deckd does not drive it.
func inTerminal(chat deck.Chat) bool {
	return chat.ID != "" && chat.Origin != deck.InChat && chat.State != deck.Ended
}

func busy(chat deck.Chat) bool { return chat.State == deck.Working || chat.State == deck.Waiting }

func ref(chat deck.Chat) ops.SessionRef { return ops.SessionRef{ID: chat.ID} }

func environment() ops.Environment { return ops.Environment{Env: os.Environ()} }

func place(chat deck.Chat) ops.ChatPlace {
	return ops.ChatPlace{Agent: chat.Agent, Dir: chat.Cwd, Environment: environment()}
}

func change(chat deck.Chat, choices ops.ChatChoices) ops.ChatChange {
	return ops.ChatChange{SessionRef: ref(chat), ChatChoices: choices, Environment: environment()}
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
	return cli.Call(ctx, env, ops.StartChat, ops.NewChat{ChatPlace: place(chat), ChatChoices: choicesOf(chat.Settings)})
}

// say sends a message with the images that it names. With yolo, a stream must hold that already.
func say(ctx context.Context, env *cli.Env, chat deck.Chat, text string, yolo bool) (deck.Message, error) {
	if yolo && !chat.Settings.Yolo {
		if _, err := cli.Call(ctx, env, ops.SetChat, change(chat, ops.ChatChoices{Yolo: &yolo})); err != nil {
			return deck.Message{}, err
		}
	}
	return cli.Call(ctx, env, ops.SendChat, ops.ChatMessage{SessionRef: ref(chat), Text: text, Images: namedImages(chat.Cwd, text), Environment: environment()})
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
