package server

import (
	"cmp"

	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeChats() {
	r.register(ops.FollowChat.Spec, r.followChat())
	handle(r, ops.ChatOptions, func(c *call, _ ops.None) (deck.ChatOptions, error) { return r.Chats.OfferToPeople(c.ctx) })
	handle(r, ops.GetChat, func(c *call, in ops.SessionRef) (deck.Chat, error) { return r.Chats.Get(c.ctx, in.ID) })
	handle(r, ops.ChatMenu, func(c *call, in ops.SessionRef) (deck.ChatMenu, error) { return r.Chats.MenuOf(c.ctx, in.ID) })
	handle(r, ops.ReadThread, func(c *call, in ops.ThreadPage) (deck.Thread, error) {
		limit, err := pageSize(in.Limit)
		if err != nil {
			return deck.Thread{}, err
		}
		return r.Chats.Read(c.ctx, in.ID, in.Before, limit)
	})
	handle(r, ops.NewChatMenu, func(c *call, in ops.ChatPlace) (deck.ChatMenu, error) {
		order, err := c.chatOrder(in.Environment)
		if err != nil {
			return deck.ChatMenu{}, err
		}
		return r.Chats.Menu(c.ctx, order, in.Agent, in.Dir)
	})
	handle(r, ops.StartChat, func(c *call, in ops.NewChat) (deck.Chat, error) {
		return c.onChat(in.Environment, in.Agent+" in "+in.Dir+" "+describe(in.ChatChoices), func(order chat.Order) (deck.Chat, error) {
			return r.Chats.Start(c.ctx, order, in.Agent, in.Dir, chat.Change(in.ChatChoices))
		})
	})
	handle(r, ops.SetChat, func(c *call, in ops.ChatChange) (deck.Chat, error) {
		return c.onChat(in.Environment, describe(in.ChatChoices), func(order chat.Order) (deck.Chat, error) {
			set, err := r.Chats.Set(c.ctx, order, in.ID, chat.Change(in.ChatChoices))
			if err == nil && in.Folders != nil {
				err = r.Workspace.Projects.Close(c.ctx, set.ID, set.Settings.Folders...)
			}
			return set, err
		})
	})
	handle(r, ops.ForkChat, func(c *call, in ops.ChatFork) (deck.Chat, error) {
		return c.onChat(in.Environment, "from "+in.ID, func(order chat.Order) (deck.Chat, error) { return r.Chats.Fork(c.ctx, order, in.ID, in.Block) })
	})
	handle(r, ops.SwitchChat, func(c *call, in ops.ChatSwitch) (deck.Chat, error) {
		return c.onChat(in.Environment, "from "+in.ID+" to "+in.Agent, func(order chat.Order) (deck.Chat, error) {
			return r.Chats.Switch(c.ctx, order, in.ID, in.Agent, in.Text)
		})
	})
	handle(r, ops.SendChat, r.sendChat)
	handle(r, ops.SendNow, func(c *call, in ops.MessageRef) (deck.Message, error) {
		c.detail = in.Message
		return r.Sessions.SendNow(c.ctx, c.Command, in.ID, in.Message)
	})
}

func (r *run) sendChat(c *call, in ops.ChatMessage) (deck.Message, error) {
	c.detail = deck.Line(in.Text, deck.SummaryLimit)
	order, err := c.chatOrder(in.Environment)
	if err == nil {
		in.Images, err = r.takeImages(c, in, order.Local)
	}
	if err != nil {
		return deck.Message{}, err
	}
	sent, err := r.Chats.Say(c.ctx, order, in.ID, deck.Message{Text: in.Text, Images: in.Images, Steer: in.Steer})
	if err == nil {
		r.offerFolders(c, in.ID, in.Text)
	}
	return sent, err
}

func (c *call) chatOrder(from ops.Environment) (chat.Order, error) {
	order, err := c.order(ops.Surroundings{Env: from.Env}, nil, "")
	return chat.Order{Command: c.Command, Env: order.Env, Local: order.Local}, err
}

// onChat runs a command that returns a chat, which is then its target in the audit log.
func (c *call) onChat(from ops.Environment, detail string, command func(chat.Order) (deck.Chat, error)) (deck.Chat, error) {
	c.detail = detail
	order, err := c.chatOrder(from)
	if err != nil {
		return deck.Chat{}, err
	}
	result, err := command(order)
	c.target = cmp.Or(result.ID, c.target)
	return result, err
}
