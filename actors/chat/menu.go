package chat

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"deckd/actors/deck"
)

// menuLife spares a start of the agent for each look at a picker.
const menuLife = 2 * time.Minute

type menus struct {
	asking singleflight.Group
	one    sync.Mutex // one agent is started for its menu at a time
	known  sync.Map   // by agent and folder
}

// Menu returns what an agent offers for a new chat.
func (c *Chats) Menu(ctx context.Context, order Order, agent, dir string) (deck.ChatMenu, error) {
	if err := c.Allow(ctx, order, dir); err != nil {
		return deck.ChatMenu{}, err
	}
	return c.askMenu(Record{Agent: agent, Dir: dir}, order.Env)
}

// MenuOf returns what a conversation's agent offers.
func (c *Chats) MenuOf(ctx context.Context, name string) (deck.ChatMenu, error) {
	v, err := c.hold(ctx, name)
	if err != nil {
		return deck.ChatMenu{}, err
	}
	defer c.drop(v)
	v.mu.Lock()
	record, p, env := v.record, v.process, v.env
	v.mu.Unlock()
	if p != nil && p.open.Load() {
		ctx, cancel := context.WithTimeout(ctx, pingTimeout)
		defer cancel()
		if menu, err := p.Menu(ctx); err == nil {
			return whole(menu), nil
		}
	}
	return c.askMenu(Record{Agent: record.Agent, Dir: record.Dir}, env)
}

func (c *Chats) askMenu(record Record, env []string) (deck.ChatMenu, error) {
	chatter, launch, err := c.launch(record, env)
	if err != nil {
		return deck.ChatMenu{}, err
	}
	key := record.Agent + " " + record.Dir
	menu, err, _ := c.menus.asking.Do(key, func() (any, error) {
		if menu, known := c.menus.known.Load(key); known {
			return menu, nil
		}
		c.menus.one.Lock()
		defer c.menus.one.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
		defer cancel()
		menu, err := chatter.Menu(ctx, launch)
		if err == nil {
			c.menus.known.Store(key, menu)
			time.AfterFunc(menuLife, func() { c.menus.known.Delete(key) })
		}
		return menu, startError(record.Agent, err)
	})
	return whole(menu.(deck.ChatMenu)), err
}

// whole gives a menu's lists as JSON arrays, even if they are empty.
func whole(menu deck.ChatMenu) deck.ChatMenu {
	return deck.ChatMenu{
		Models: append([]deck.ChatModel{}, menu.Models...), Modes: append([]deck.Mode{}, menu.Modes...), Commands: append([]deck.SlashCommand{}, menu.Commands...),
	}
}

// check holds a new mode or effort to the agent's menu. A model may be any that the agent takes.
func (c *Chats) check(ctx context.Context, p *process, before, after Record) error {
	old, wanted := before.Settings, after.Settings
	if (wanted.Mode == "" || wanted.Mode == old.Mode) && (wanted.Effort == "" || wanted.Effort == old.Effort) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	menu, err := p.Menu(ctx)
	if err != nil {
		return err
	}
	var modes []string
	for _, mode := range menu.Modes {
		modes = append(modes, mode.Name)
	}
	if wanted.Mode != "" && !slices.Contains(modes, wanted.Mode) {
		return deck.Errorf(deck.Invalid, "%s has no mode %q; use %s", after.Agent, wanted.Mode, strings.Join(modes, ", "))
	}
	for _, model := range menu.Models {
		if chosen := model.Name == wanted.Model || wanted.Model == "" && model.Default; chosen && wanted.Effort != "" && !slices.Contains(model.Efforts, wanted.Effort) {
			return deck.Errorf(deck.Invalid, "%s has no effort %q; it has %v", model.Label, wanted.Effort, model.Efforts)
		}
	}
	return nil
}
