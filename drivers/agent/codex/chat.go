package codex

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/child"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/launch"
	"deckd/drivers/process"
)

const orphanPatience = 15 * time.Second

var errHeld = deck.Errorf(deck.Conflict, "another Codex has this conversation open; go on there, or close it there first")

// chatter gives each chat an app-server of its own, so that a crash or a hang reaches no other. It implements deck.Chatter.
type chatter struct {
	agent.Host
	home home

	servers sync.Map // the ids of its processes
	running sync.Map // a *chat by session, until all that it said is reported
}

func (c *chatter) has(session string) bool {
	if c == nil {
		return false
	}
	_, ok := c.running.Load(session)
	return ok
}

// owns reports whether a process is one of the private servers. npm's launcher is the parent of the one that it starts.
func (c *chatter) owns(pid int) bool {
	if c == nil {
		return false
	}
	for server := range c.servers.Range {
		if server == pid || slices.Contains(process.Command(pid), "app-server") && slices.Contains(process.Lineage(pid), server.(int)) {
			return true
		}
	}
	// The launcher's is not listed, nor that of a deckd which was killed. A shared server that a chat's agent has started inherits the mark.
	command := process.Command(pid)
	return slices.Contains(command, "app-server") && !slices.Contains(command, "--listen") && slices.Contains(process.Environ(pid), c.mark())
}

func (c *chatter) mark() string { return "DECKD_CODEX_PRIVATE=" + c.Paths.State }

// private is a server that deckd has started.
type private struct {
	*child.Child
	conn *appserver.Conn
}

// start runs a server and prepares it. The server ends if that fails, or if ctx ends first.
func (c *chatter) start(ctx context.Context, order deck.Launch, tap func(appserver.Message), options []string, prepare func(private) error) (p private, err error) {
	if err := launch.CheckHome(order, string(c.home), "CODEX_HOME", ".codex"); err != nil {
		return p, err
	}
	order.Env = append(slices.Clip(order.Env), c.mark())
	if p.Child, err = child.Start(order, Name, append([]string{"app-server"}, options...)...); err != nil {
		return p, err
	}
	started := p.Child
	c.servers.Store(started.Seat.PID, nil)
	go func() {
		<-started.Exited()
		c.servers.Delete(started.Seat.PID)
	}()
	defer context.AfterFunc(ctx, p.Close)()
	if p.conn, err = appserver.Over(context.WithoutCancel(ctx), p.Out, p.In, tap, p.Close); err == nil {
		p.conn.PID = p.Seat.PID
		err = prepare(p)
	}
	if err == nil {
		return p, nil
	}
	p.Close()
	if _, worded := errors.AsType[*deck.Error](asConflict(err)); worded {
		return p, asConflict(err)
	}
	return p, fmt.Errorf("%w (%w)", p.Wait(), err)
}

// visit asks a server that ends right afterwards.
func (c *chatter) visit(ctx context.Context, order deck.Launch, ask func(*appserver.Conn) error) error {
	p, err := c.start(ctx, order, nil, nil, func(p private) error { return ask(p.conn) })
	if err == nil {
		p.Close()
	}
	return err
}

// Menu implements deck.Chatter.
func (c *chatter) Menu(ctx context.Context, order deck.ChatLaunch) (menu deck.ChatMenu, err error) {
	err = c.visit(ctx, order.Launch, func(conn *appserver.Conn) (err error) {
		menu, err = askMenu(ctx, conn, order.Dir, "")
		return err
	})
	return menu, err
}

// Fork implements deck.Chatter.
func (c *chatter) Fork(ctx context.Context, order deck.ChatLaunch, block string) (string, error) {
	params := object{"threadId": order.Session, "cwd": order.Dir, "excludeTurns": true, "deferGoalContinuation": true}
	if block != "" {
		turn, err := c.home.turnOf(ctx, order.Session, block)
		if err != nil {
			return "", err
		}
		params["lastTurnId"] = turn
	}
	var forked loadedThread
	err := c.visit(ctx, order.Launch, func(conn *appserver.Conn) error { return load(ctx, conn, order.Dir, "thread/fork", params, &forked) })
	return forked.Thread.ID, err
}

// Open implements deck.Chatter.
func (c *chatter) Open(ctx context.Context, order deck.ChatLaunch, sink deck.ChatSink) (deck.ChatProcess, error) {
	options, err := gateOptions(c.Paths)
	if err != nil {
		return nil, err
	}
	if order.Duty.Access == deck.ReadAccess {
		options = append(options, distrust(order.Dir)...)
	}
	p := &chat{order: order, feed: &feed{sink: sink, home: c.home, cwd: order.Dir, open: map[string]*openBlock{}}, over: make(chan struct{})}
	var loaded loadedThread
	tap := func(message appserver.Message) {
		defer c.Problems.Contain("a block of a chat with Codex")
		p.feed.take(message)
	}
	p.private, err = c.start(ctx, order.Launch, tap, options, func(server private) (err error) {
		if loaded, err = c.openThread(ctx, server.conn, order); err != nil {
			return err
		}
		p.id, p.now = loaded.Thread.ID, loaded.settings()
		if err := p.apply(ctx, server.conn, order.ChatSettings); err != nil {
			return err
		}
		return sink.Begin(ctx, p.id)
	})
	if err != nil {
		return nil, err
	}
	c.running.Store(p.id, p)
	p.follow(c, loaded.Thread)
	return p, nil
}

// openThread starts or resumes the chat's thread.
func (c *chatter) openThread(ctx context.Context, conn *appserver.Conn, order deck.ChatLaunch) (loaded loadedThread, err error) {
	var login struct {
		Account            *struct{}
		RequiresOpenaiAuth bool
	}
	if conn.Call(ctx, "account/read", object{}, &login) == nil && login.RequiresOpenaiAuth && login.Account == nil {
		return loaded, deck.Errorf(deck.Conflict, "Codex is logged out; %s", loginFix)
	}
	usual, err := askConfig(ctx, conn, order.Dir)
	if err != nil {
		return loaded, err
	}
	params := object{"runtimeWorkspaceRoots": slices.Concat([]string{order.Dir}, order.Folders, usual.Workspace.Roots)}
	if order.Served {
		if err := c.enlist(ctx, conn, order, usual, params); err != nil {
			return loaded, err
		}
	}
	if order.Session != "" {
		params["threadId"], params["cwd"], params["excludeTurns"] = order.Session, order.Dir, true
		// The server of a deckd that was killed takes a moment to end, and a task would give its worker up meanwhile.
		for deadline := time.Now().Add(orphanPatience); ; time.Sleep(orphanPatience / 100) {
			err = load(ctx, conn, order.Dir, "thread/resume", params, &loaded)
			if !errors.Is(err, errHeld) || order.Duty.Role == "" || time.Now().After(deadline) {
				return loaded, err
			}
		}
	}
	if order.Model != "" { // A thread keeps its first model's instructions.
		params["model"] = order.Model
	}
	// It takes the server's own folder. One that is named here would be marked as trusted in config.toml.
	if err := conn.Call(ctx, "thread/start", params, &loaded); err != nil {
		return loaded, err
	}
	return loaded, persist(ctx, conn, loaded.Thread.ID)
}

// load resumes or forks a thread.
func load(ctx context.Context, conn *appserver.Conn, dir, method string, params object, loaded *loadedThread) error {
	err := conn.Call(ctx, method, params, loaded)
	switch refusal, refused := errors.AsType[*appserver.Refusal](err); {
	case refused && refusal.Held():
		return errHeld
	case refused && (refusal.NoProvider() || refusal.NoProfile()):
		usual, err := askConfig(ctx, conn, dir)
		if err != nil {
			return err
		}
		if refusal.NoProfile() {
			params["permissions"] = usual.preset().profile
		} else {
			params["modelProvider"] = usual.provider()
		}
		return conn.Call(ctx, method, params, loaded)
	}
	return err
}
