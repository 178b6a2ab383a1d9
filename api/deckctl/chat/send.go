package chat

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

// send hands messages to deckd one at a time, so that they keep their order.
func (m *model) send(text string) {
	m.outbox = append(m.outbox, text)
	m.flush()
}

func (m *model) flush() {
	switch {
	case m.sending || m.pending != "":
	case len(m.outbox) == 0:
		if m.quitting {
			m.quit()
		}
	case m.chat.ID == "":
		m.startChat()
	case m.broken:
		m.broken = false
		m.follow()
	case m.joined:
		m.sendNext()
	}
}

// finish runs a call that the program's end waits for, and hands its outcome to the conversation that asked.
func finish[Out any](m *model, call func(context.Context) (Out, error), then func(Out, error)) {
	of := m.conversation
	m.Cmds = append(m.Cmds, func() tea.Msg {
		m.calling.Lock()
		defer m.calling.Unlock()
		out, err := call(context.WithoutCancel(m.Ctx))
		return func() {
			if of == m.conversation {
				then(out, err)
			}
		}
	})
}

func (m *model) startChat() {
	wanted := m.chat
	m.makeChat("Starting "+wanted.Agent, func(ctx context.Context) (deck.Chat, error) { return start(ctx, m.Env, wanted) }, func(chat deck.Chat) {
		m.chat = chat
		m.follow()
	})
}

// makeChat has deckd start a chat. What is typed meanwhile waits for it.
func (m *model) makeChat(doing string, call func(context.Context) (deck.Chat, error), then func(deck.Chat)) {
	m.pending = doing
	finish(m, func(ctx context.Context) (deck.Chat, error) {
		chat, err := call(ctx)
		if err == nil {
			m.started = append(m.started, chat.ID)
		}
		return chat, err
	}, func(chat deck.Chat, err error) {
		if m.pending = ""; err != nil {
			m.failSend(err)
			return
		}
		waiting := m.unsent()
		then(chat)
		m.outbox = waiting
		m.flush()
	})
}

func (m *model) sendNext() {
	chat, text, yolo := m.chat, m.outbox[0], m.yolo && !inTerminal(m.chat)
	if yolo && m.cut.Load() { // Nothing would hold it.
		m.failSend(errors.New("deckd is away; send it again once it is back"))
		return
	}
	m.sending, m.sentAt = true, m.Now
	finish(m, func(ctx context.Context) (deck.Message, error) { return say(ctx, m.Env, chat, text, yolo) }, func(message deck.Message, err error) {
		stopped := m.stopSent
		if m.sending, m.stopSent = false, false; err != nil {
			m.failSend(err)
			return
		}
		m.outbox, m.mine[message.ID] = m.outbox[1:], text
		if m.reclaim(message); stopped {
			m.stopTurn()
		}
		m.flush()
	})
}

func (m *model) failSend(err error) {
	m.Fail(err)
	m.quitting = false
	m.takeBack(m.unsent()...)
}

// unsent takes the messages out of the outbox that are not on their way.
func (m *model) unsent() (texts []string) {
	keep := 0
	if m.sending {
		keep = 1
	}
	m.outbox, texts = m.outbox[:keep:keep], m.outbox[keep:]
	return texts
}

// reclaim puts this terminal's messages back into the input when they will not arrive.
func (m *model) reclaim(more ...deck.Message) {
	var texts []string
	for _, message := range slices.Concat(m.chat.Messages, more) {
		text, mine := m.mine[message.ID]
		if !mine || !message.Status.Settled() {
			continue
		}
		switch delete(m.mine, message.ID); {
		case message.Status == deck.MessageFailed:
			m.Fail(errors.New("not sent: " + message.Reason))
			fallthrough
		case message.Status == deck.MessageCancelled && message.Reason == deck.TurnStopped:
			texts = append(texts, text)
		case message.Status == deck.MessageUnconfirmed:
			m.Warn("Your message may not have arrived: " + message.Reason + ". Up brings it back.")
		}
	}
	m.takeBack(texts...)
}

// takeBack puts texts before what is being typed, and leaves the cursor where it is.
func (m *model) takeBack(texts ...string) {
	if len(texts) == 0 {
		return
	}
	back := strings.Join(texts, "\n")
	if m.input.Text() != "" {
		back += "\n"
	}
	m.input.Before, m.onCard = back+m.input.Before, false
	m.offers.dismiss(m.input.Text())
}

func (m *model) stoppable() bool { return busy(m.chat) || m.chat.Queued > 0 || len(m.outbox) > 0 }

func (m *model) interrupt() {
	m.takeBack(m.unsent()...)
	if m.stopSent = m.sending; busy(m.chat) || m.chat.Queued > 0 {
		m.stopTurn()
	}
}

func (m *model) stopTurn() {
	tui.Try(&m.Base, ops.StopSession, ref(m.chat), func(_ deck.Session, err error) {
		if err != nil && (busy(m.chat) || deck.CodeOf(err) != deck.Conflict) {
			m.Fail(err)
		}
	})
}

func (m *model) queued() []deck.Message {
	return slices.DeleteFunc(slices.Clone(m.chat.Messages), func(message deck.Message) bool { return message.Status != deck.MessageQueued })
}

func (m *model) chooseQueued(string) error {
	queue := m.queued()
	if len(queue) == 0 {
		return errors.New("nothing is queued")
	}
	m.Menu("Queued messages", labels(queue, func(message deck.Message) string { return message.Text }), 0, func(i int) error {
		message := queue[i]
		target := ops.MessageRef{SessionRef: ref(m.chat), Message: message.ID}
		m.Menu(deck.Line(message.Text, 60), []string{"Send now, stopping the turn", "Edit", "Remove"}, 0, func(action int) error {
			switch action {
			case 0:
				tui.Do(&m.Base, ops.SendNow, target, func(deck.Message) {})
			case 1:
				tui.Do(&m.Base, ops.CancelMessage, target, func(cancelled deck.Message) { m.editQueued(message, cancelled) })
			default:
				tui.Do(&m.Base, ops.CancelMessage, target, func(deck.Message) { m.Say("Removed from the queue.") })
			}
			return nil
		})
		return nil
	})
	return nil
}

// editQueued takes a message into the input, unless a stop has returned it to its sender while the menu was open.
func (m *model) editQueued(message, cancelled deck.Message) {
	if cancelled.Reason != deck.TurnStopped {
		m.takeBack(withImages(message))
	}
}

// withImages names the images of another device's message, so that they go with it again.
func withImages(message deck.Message) string {
	text := message.Text
	for _, image := range message.Images {
		if !strings.Contains(message.Text, filepath.Base(image)) {
			text += " " + mention(image)
		}
	}
	return text
}
