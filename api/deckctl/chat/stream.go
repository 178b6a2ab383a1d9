package chat

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

const (
	backlog = 4096
	// frameTime lets the tokens of one frame cost one layout.
	frameTime = 16 * time.Millisecond
)

// news is an update of a conversation, or why there will be no more.
type news struct {
	of     *conversation
	update deck.ChatUpdate
	fresh  bool // the first of a connection
	err    error
}

// follow brings the conversation's stream to the model, until unfollow.
func (m *model) follow() {
	ctx, cancel := context.WithCancel(m.Ctx)
	m.unfollow = cancel
	of := m.conversation
	follower := cli.ChatFollower{Env: m.Env, Subscription: ops.ChatSubscription{SessionRef: ref(m.chat), HoldsYolo: m.yolo}}
	follower.Away = func(away bool) { of.cut.Store(away) }
	go func() {
		defer follower.Close()
		for n := (news{of: of}); n.err == nil; {
			last := follower.Stream
			n.update, n.err = follower.Next(ctx)
			if n.fresh = follower.Stream != last; ctx.Err() != nil {
				return
			}
			select {
			case m.updates <- n:
			case <-ctx.Done():
			}
		}
	}()
}

func (m *model) listen() tea.Msg {
	time.Sleep(frameTime)
	return tui.Drain(m.updates)
}

func (m *model) take(n news) {
	if n.of != m.conversation {
		return
	}
	switch update := n.update; {
	case n.err != nil:
		m.Fail(fmt.Errorf("%w; /new starts another", n.err))
		m.joined, m.broken = false, true
		m.cut.Store(false)
		m.takeBack(m.unsent()...)
	case update.Type == deck.StateUpdate:
		m.takeState(*update.Chat, n.fresh)
	case update.Type == deck.ThreadUpdate:
		if m.blocks == nil && update.Thread.Before != "" {
			m.note("`deckctl read " + m.chat.ID + "` prints what came before.")
		}
		m.replace(update.Thread.Blocks)
	case update.Type == deck.BlockUpdate:
		m.put(*update.Block)
	case update.Type == deck.TextUpdate:
		m.extend(update.ID, update.Text)
	}
}

func (m *model) takeState(chat deck.Chat, fresh bool) {
	before := m.chat
	m.chat, m.joined = chat, true
	switch {
	case !m.yolo || chat.Settings.Yolo:
	case before.Settings.Yolo && !fresh:
		m.yolo = false
		m.note("Yolo was turned off elsewhere.")
	case fresh && chat.Origin == deck.InChat && (busy(chat) || chat.Queued > 0):
		m.set(ops.ChatChoices{Yolo: new(true)}, func() {})
	}
	m.reclaim()
	m.flush()
}

// takeBoard follows all sessions, for the count of those that wait, and tells whether deckd is there.
func (m *model) takeBoard(batch []tui.News) {
	for _, n := range batch {
		if n.Message.Type != "" {
			_ = m.board.Apply(n.Message) // A patch that cannot be read leaves only the count wrong.
		}
		if m.away && !n.Away {
			m.Remark = screen.Styled{}
			m.note("deckd is back.")
		}
		m.away = n.Away
	}
}
