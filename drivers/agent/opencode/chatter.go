package opencode

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

// spareLife is how long a server that was started for a menu or a fork waits for the chat that tends to follow.
const spareLife = time.Minute

// chatter implements deck.Chatter with a server for each chat. Its plugin reports the session as it does any other.
type chatter struct {
	links    *links
	archive  *archive
	launcher launcher

	mu     sync.Mutex
	spare  *server
	expiry *time.Timer
}

// takeSpare returns the spare server, if that is what the order would start.
func (c *chatter) takeSpare(order deck.Launch) *server {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.spare
	if s == nil || s.order.Dir != order.Dir || !slices.Equal(s.order.Env, order.Env) || c.links.ofProcess(s.pid) == nil || !c.expiry.Stop() {
		return nil
	}
	c.spare = nil
	return s
}

func (c *chatter) keepSpare(s *server) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spare != nil {
		c.expiry.Reset(0)
	}
	c.spare, c.expiry = s, time.AfterFunc(spareLife, s.Close)
}

// borrow runs a job on the conversation's own server, or else on a spare one.
func (c *chatter) borrow(ctx context.Context, order deck.Launch, job func(*server) error) (err error) {
	if running := c.links.chatOf(order.Session); running != nil {
		return job(running.server)
	}
	s := c.takeSpare(order)
	if s == nil {
		if s, err = c.serve(ctx, order, brief{}); err != nil {
			return err
		}
	}
	if err = job(s); err != nil {
		s.Close()
	} else {
		c.keepSpare(s)
	}
	return err
}

// Menu implements deck.Chatter.
func (c *chatter) Menu(ctx context.Context, order deck.ChatLaunch) (menu deck.ChatMenu, err error) {
	err = c.borrow(ctx, order.Launch, func(s *server) error {
		menu, err = s.menu(ctx)
		return err
	})
	return menu, err
}

// Fork implements deck.Chatter.
func (c *chatter) Fork(ctx context.Context, order deck.ChatLaunch, block string) (string, error) {
	var cut struct {
		Before string `json:"messageID,omitempty"`
	}
	found, err := c.archive.conversation(ctx, order.Session, func(stored *storedThread) (err error) {
		cut.Before, err = stored.afterExchange(ctx, block)
		return err
	})
	if err != nil {
		return "", err
	} else if !found {
		return "", deck.Errorf(deck.NotFound, "opencode no longer has session %s", order.Session)
	}
	var fork struct{ ID string }
	err = c.borrow(ctx, order.Launch, func(s *server) error {
		return s.call(ctx, http.MethodPost, "/session/"+order.Session+"/fork", cut, &fork)
	})
	return fork.ID, err
}

// Read implements deck.Chatter.
func (c *chatter) Read(ctx context.Context, past deck.Past, before string, limit int) (page deck.Thread, err error) {
	_, err = c.archive.conversation(ctx, past.Session, func(stored *storedThread) error {
		page, err = stored.page(ctx, before, limit)
		return err
	})
	return page, err
}

// Reread implements deck.Rereader.
func (c *chatter) Reread(ctx context.Context, past deck.Past, each func(deck.Block) bool) error {
	tried := false
	_, err := c.archive.conversation(ctx, past.Session, func(stored *storedThread) error {
		if tried { // Blocks that were given cannot be taken back.
			return errRestless
		}
		tried = true
		return stored.reread(ctx, each)
	})
	return err
}

// Open implements deck.Chatter.
func (c *chatter) Open(ctx context.Context, order deck.ChatLaunch, sink deck.ChatSink) (_ deck.ChatProcess, err error) {
	if order.Launch, err = enlist(order); err != nil {
		return nil, err
	}
	told := brief{Instructions: order.Instructions, Folders: order.Folders, Access: order.Duty.Access}
	if len(order.Tools.Command) > 0 {
		told.Tools = deck.ToolsName
	}
	if len(order.Folders) > 0 {
		told.Instructions += "\n\nYou may also work in these folders:\n" + strings.Join(order.Folders, "\n")
	}
	s := c.takeSpare(order.Launch)
	if s != nil && s.retell(ctx, told) != nil {
		s.Close()
		s = nil
	}
	if s == nil {
		if s, err = c.serve(ctx, order.Launch, told); err != nil {
			return nil, err
		}
	}
	running := &chat{server: s, chatter: c, id: order.Session, ended: make(chan struct{})}
	if err := running.open(ctx, order.ChatSettings, sink); err != nil {
		s.Close()
		return nil, err
	}
	return running, nil
}
