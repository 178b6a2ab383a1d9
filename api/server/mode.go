package server

import (
	"cmp"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeModes() {
	handle(r, ops.ListModes, func(c *call, in ops.SessionRef) (deck.Modes, error) {
		if found, _ := r.Sessions.Find(c.ctx, in.ID); found.Origin == deck.InChat {
			return r.chatModes(c, found.ID)
		}
		return r.Sessions.Modes(c.ctx, in.ID)
	})
	handle(r, ops.SetMode, func(c *call, in ops.NewMode) (deck.Modes, error) {
		c.detail = deck.Line(in.Mode, deck.NameLimit)
		found, err := r.target(c, in.ID)
		if err != nil {
			return deck.Modes{}, err
		}
		if found.Origin != deck.InChat {
			return r.Sessions.SetMode(c.ctx, found, in.Mode)
		}
		if _, err := r.Chats.Set(c.ctx, chat.Order{Command: c.Command}, found.ID, chat.Change{Mode: &in.Mode}); err != nil {
			return deck.Modes{}, err
		}
		return r.chatModes(c, found.ID)
	})
}

func (r *run) chatModes(c *call, session string) (deck.Modes, error) {
	found, err := r.Chats.Get(c.ctx, session)
	modes := deck.Modes{Current: cmp.Or(found.Settings.Mode, found.Mode), Modes: []deck.Mode{}}
	if err != nil || found.PID == 0 && !c.By.Scope.Includes(deck.ScopeAct) { // Looking must not start an agent.
		return modes, err
	}
	menu, err := r.Chats.MenuOf(c.ctx, session)
	modes.Modes = menu.Modes
	return modes, err
}
