package lab

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/api/ops"
)

// ChatView follows a conversation, as a page does.
type ChatView struct {
	lab *Lab
	ID  string

	mu     sync.Mutex
	chat   deck.Chat
	blocks []deck.Block
	tokens int
}

// FollowChat opens a conversation's stream, until the test or deckd ends.
func (l *Lab) FollowChat(id string) *ChatView {
	l.T.Helper()
	stream, err := l.Client.FollowChat(l.T.Context(), id)
	l.Must(err)
	l.T.Cleanup(stream.Close)
	v := &ChatView{lab: l, ID: id}
	go func() {
		for {
			update, err := stream.Next(l.T.Context())
			if err != nil {
				return
			}
			v.mu.Lock()
			if v.chat, v.blocks = stream.Chat, slices.Clone(stream.Thread.Blocks); update.Type == deck.TextUpdate {
				v.tokens++
			}
			v.mu.Unlock()
		}
	}()
	return v
}

// Await waits until the conversation meets a condition, and returns it then.
func (v *ChatView) Await(what string, condition func(deck.Chat, []deck.Block) bool) (chat deck.Chat, blocks []deck.Block) {
	v.lab.T.Helper()
	v.lab.Eventually(func() error {
		v.mu.Lock()
		defer v.mu.Unlock()
		chat, blocks = v.chat, v.blocks
		return Unless(condition(chat, blocks), "waiting for %s, but the chat is %+v with %q", what, chat, Story(blocks))
	})
	return chat, blocks
}

// AwaitReply waits until a turn has ended on a reply.
func (v *ChatView) AwaitReply(text string) (deck.Chat, []deck.Block) {
	v.lab.T.Helper()
	return v.Await("the reply "+text, func(chat deck.Chat, blocks []deck.Block) bool {
		story := Story(blocks)
		return chat.State == deck.Idle && chat.Queued == 0 && len(story) > 0 && story[len(story)-1] == "reply "+text
	})
}

// Tokens counts the pieces of text that were streamed.
func (v *ChatView) Tokens() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.tokens
}

// Say sends a message.
func (v *ChatView) Say(text string, images ...string) deck.Message {
	v.lab.T.Helper()
	return Call(v.lab, ops.SendChat, ops.ChatMessage{SessionRef: ops.SessionRef{ID: v.ID}, Text: text, Images: images})
}

// Story tells prompts, replies, calls and errors in a line each.
func Story(blocks []deck.Block) (lines []string) {
	for _, block := range blocks {
		line := fmt.Sprint(block.Kind, " ", block.Text)
		switch {
		case block.Kind == deck.ThinkingBlock, block.Kind == deck.NoticeBlock:
			continue
		case block.Open:
			line = "open " + line
		case block.Kind == deck.ToolBlock:
			line = fmt.Sprint(block.Kind, " ", block.Tool.Result, " ", block.Tool.Command)
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}
