package server

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/terminal"
	"deckd/api/ops"
)

func (r *run) routeTerminals() {
	r.register(ops.AttachSession.Spec, r.attach())
	handle(r, ops.ListTerminals, func(c *call, in ops.TerminalFilter) ([]deck.Terminal, error) { return r.Terminals.List(c.ctx, in.Lost) })
	handle(r, ops.LaunchOptions, func(c *call, _ ops.None) (deck.LaunchOptions, error) { return r.Terminals.LaunchOptions(c.ctx) })
	handle(r, ops.StartSession, func(c *call, in ops.NewSession) (deck.SessionDetail, error) {
		c.detail = in.Agent + " in " + in.Dir + describeArgs(in.Args)
		order, err := c.order(in.Surroundings, in.Args, "")
		if err != nil {
			return deck.SessionDetail{}, err
		}
		order.Agent, order.Dir, order.Title, order.Worktree = in.Agent, in.Dir, in.Title, in.Worktree
		started, err := r.Terminals.Start(c.ctx, order)
		c.target = started.ID
		return started, err
	})
	handle(r, ops.ResumeSession, func(c *call, in ops.Resumption) (deck.SessionDetail, error) {
		c.detail = strings.TrimSpace(in.Dir + describeArgs(in.Args))
		order, err := c.order(in.Surroundings, in.Args, in.Dir)
		if err != nil {
			return deck.SessionDetail{}, err
		}
		order.Title = in.Title
		resumed, err := r.Terminals.Resume(c.ctx, in.ID, order)
		c.target = cmp.Or(resumed.ID, in.ID)
		return resumed, err
	})
	handle(r, ops.RestoreTerminals, func(c *call, in ops.Surroundings) ([]deck.Restored, error) {
		order, err := c.order(in, nil, "")
		if err != nil {
			return nil, err
		}
		restored, err := r.Terminals.Restore(c.ctx, order)
		c.detail = deck.Count(len(restored), "terminal")
		return restored, err
	})
	handle(r, ops.KillSession, func(c *call, in ops.SessionRef) (deck.Session, error) {
		found, err := r.target(c, in.ID)
		if err == nil {
			err = r.endAgent(c, found, r.Terminals.Kill)
		}
		if err == nil {
			found, err = r.Sessions.Find(c.ctx, found.ID)
		}
		return found.Session, err
	})
	handle(r, ops.RemoveSession, func(c *call, in ops.SessionRef) (deck.Session, error) {
		found, err := r.target(c, in.ID)
		if err == nil {
			err = r.endAgent(c, found, r.Terminals.Discard)
		}
		if err == nil {
			err = r.Sessions.Forget(c.ctx, c.Command, found.ID)
		}
		return found.Session, err
	})
	handle(r, ops.RenameSession, func(c *call, in ops.NewTitle) (deck.Session, error) {
		renamed, err := r.Sessions.Rename(c.ctx, c.Command, in.ID, in.Title)
		if c.target, c.detail = cmp.Or(renamed.ID, in.ID), deck.Line(in.Title, deck.NameLimit); err == nil {
			err = r.Terminals.Retitle(c.ctx, renamed.ID, in.Title)
		}
		return renamed, err
	})
	handle(r, ops.PeekSession, r.peek)
	handle(r, ops.FocusSession, r.focus)
}

func (r *run) endAgent(c *call, session deck.SessionDetail, inTerminal func(context.Context, deck.Command, deck.SessionDetail) error) error {
	if session.Origin == deck.InChat && session.State != deck.Ended {
		how := "killed by "
		if session.State == deck.Idle || session.State == deck.Errored { // No work is cut short.
			how = "closed by "
		}
		return r.Chats.End(c.ctx, session.ID, how+c.By.Name, c.By.Name)
	}
	return inTerminal(c.ctx, c.Command, session)
}

// target finds the session that a call is about.
func (r *run) target(c *call, name string) (deck.SessionDetail, error) {
	found, err := r.Sessions.Find(c.ctx, name)
	c.target = cmp.Or(found.ID, name)
	return found, err
}

// describeArgs counts them, since an argument may hold a key.
func describeArgs(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return " with " + deck.Count(len(args), "argument")
}

// order takes paths, arguments and an environment only from a caller on this machine.
func (c *call) order(from ops.Surroundings, args []string, dir string) (terminal.Order, error) {
	local := c.conn.unix != nil
	if !local && (len(from.Env) > 0 || len(args) > 0 || dir != "") {
		return terminal.Order{}, deck.Errorf(deck.Forbidden, "arguments, an environment and another folder are taken only from deckctl on deckd's own machine")
	}
	order := terminal.Order{Dir: dir, Args: args, Env: from.Env, Size: deck.TerminalSize{Columns: from.Columns, Rows: from.Rows}, Local: local}
	if c.Key != "" {
		order.Key = deck.Digest(c.By.Name, c.Key)
	}
	return order, nil
}

func (r *run) peek(c *call, in ops.Peek) (deck.Screen, error) {
	found, err := r.Sessions.Find(c.ctx, in.ID)
	switch {
	case err != nil:
		return deck.Screen{}, err
	case in.Scrollback > ops.MaxScrollback:
		return deck.Screen{}, deck.Errorf(deck.Invalid, "scrollback is at most %d", ops.MaxScrollback)
	case found.State == deck.Ended:
		return deck.Screen{}, deck.Errorf(deck.Conflict, "session %s has ended: %s", found.ID, found.Reason)
	case !slices.Contains(found.Can, deck.CanPeek):
		return deck.Screen{}, deck.Errorf(deck.Conflict, "session %s is in no terminal that deckd can read; `deckctl log` shows what it does", found.ID)
	}
	screen, err := r.Panes.Look(c.ctx, found.Pane, in.Scrollback)
	if !in.Styled {
		screen.Styled = ""
	}
	return screen, err
}
