// Package acp chats with any agent that speaks the Agent Client Protocol. It is not in the registry, since deckctl must not link the SDK.
package acp

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/child"
	"deckd/drivers/process"
)

// commandsPatience is how long a menu waits for the commands, which an agent may announce after its session or never.
const commandsPatience = 500 * time.Millisecond

// Chatter drives one agent.
type Chatter struct {
	agent.Host
	Name    string
	Command []string
	Running *Running
}

// Installed reports whether the agent's program is there.
func (c *Chatter) Installed(env []string) bool {
	_, err := process.LookPath(c.Command[0], "/", env)
	return err == nil
}

func (c *Chatter) start(ctx context.Context, order deck.ChatLaunch, sink deck.ChatSink) (*chat, error) {
	if order.Duty.Role != "" {
		return nil, deck.Errorf(deck.Conflict, "%s can only chat, since deckd cannot limit what it does unasked", c.Name)
	}
	if _, err := process.LookPath(c.Command[0], order.Dir, order.Env); err != nil {
		return nil, deck.Errorf(deck.Conflict, "cannot run %s: there is no program %s; install it, or set command under [acp.%[1]s] in %[3]s",
			c.Name, deck.Line(c.Command[0], deck.PathLimit), c.Paths.ConfigFile())
	}
	started, err := c.Running.start(func() (*child.Child, error) { return child.Start(order.Launch, c.Command[0], c.Command[1:]...) })
	if err != nil {
		return nil, err
	}
	running := newChat(c, order.Launch, sink, started)
	if err := running.greet(ctx); err != nil {
		running.Close()
		return nil, err
	}
	return running, nil
}

// Open implements deck.Chatter.
func (c *Chatter) Open(ctx context.Context, order deck.ChatLaunch, sink deck.ChatSink) (deck.ChatProcess, error) {
	running, err := c.start(ctx, order, sink)
	if err != nil {
		return nil, err
	}
	if err := running.open(ctx, order); err != nil {
		running.Close()
		return nil, err
	}
	return running, nil
}

// Menu implements deck.Chatter. Only a session tells what an agent offers, so an empty one stays with an agent that cannot delete it.
func (c *Chatter) Menu(ctx context.Context, order deck.ChatLaunch) (deck.ChatMenu, error) {
	running, err := c.start(ctx, order, nil)
	if err != nil {
		return deck.ChatMenu{}, err
	}
	defer running.Close()
	if err := running.create(ctx, nil); err != nil {
		return deck.ChatMenu{}, err
	}
	select {
	case <-running.announced:
	case <-time.After(commandsPatience):
	}
	if running.greeting.AgentCapabilities.SessionCapabilities.Delete != nil {
		_, _ = call[struct{}](ctx, running.wire, sdk.AgentMethodSessionDelete, object{"sessionId": running.native}) // The menu is good without.
	}
	return running.Menu(ctx)
}

// Read implements deck.Chatter.
func (c *Chatter) Read(ctx context.Context, past deck.Past, before string, limit int) (deck.Thread, error) {
	page, err := c.copyOf(past.Session).page(ctx, before, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return deck.Thread{}, nil
	}
	return page, err
}

// Fork implements deck.Chatter.
func (c *Chatter) Fork(context.Context, deck.ChatLaunch, string) (string, error) {
	return "", deck.Errorf(deck.Conflict, "a chat with %s cannot be forked; switch agent, or start another chat", c.Name)
}

// chosen leaves out the folder of uploads, without which a chat can do.
func (c *Chatter) chosen(folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return strings.HasPrefix(folder, c.Paths.Uploads()) })
}
