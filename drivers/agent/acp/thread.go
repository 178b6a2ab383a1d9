package acp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
)

// maxReplayed is how much is kept of a conversation that an agent tells anew.
const maxReplayed = 2000

// thread turns updates into blocks. Until the chat has begun they are the agent's replay, and are only collected.
type thread struct {
	sink     deck.ChatSink
	kept     *threadCopy
	failure  error // of a write to the copy
	replayed []deck.Block

	// Of the turn.
	open    deck.Block // the text that streams, if it has an id
	text    strings.Builder
	message sdk.MessageId
	calls   map[sdk.ToolCallId]*toolCall
	plan    deck.Block
	shown   map[string]bool
	count   int
	reply   string
}

func newBlock(kind deck.BlockKind, text string) deck.Block {
	now := time.Now().UTC()
	return deck.Block{ID: deck.NewID(now), Kind: kind, At: now, Text: text}
}

// begin adds the exchanges that the copy lacks, as when the conversation ran in a terminal. Unless
// the replay is known to be faithful, it only fills an empty copy.
func (t *thread) begin(ctx context.Context, kept threadCopy, faithful bool) {
	t.settle()
	missed := t.replayed
	if count, last := kept.prompts(ctx); count > 0 {
		if missed = after(t.replayed, count, last); !faithful {
			missed = nil
		}
	}
	t.kept, t.replayed = &kept, nil
	for _, block := range missed {
		t.show(block)
	}
	t.count = 0
}

// after returns the exchanges that follow the last of so many prompts. An agent may have dropped some, such as commands, so its text finds it.
func after(replayed []deck.Block, count int, last string) []deck.Block {
	var prompts []int
	for i, block := range replayed {
		if block.Kind == deck.UserBlock {
			prompts = append(prompts, i)
		}
	}
	for n := min(count, len(prompts)); n > 0; n-- {
		if matches := strings.HasPrefix(replayed[prompts[n-1]].Text, strings.TrimSpace(last)); matches && n < len(prompts) && len(prompts) > count {
			return replayed[prompts[n]:]
		} else if matches {
			break
		}
	}
	return nil
}

// show stores a block when it appears, which fixes its place, and when it is whole.
func (t *thread) show(block deck.Block) {
	block.Fit()
	if t.kept == nil {
		if i := slices.IndexFunc(t.replayed, func(b deck.Block) bool { return b.ID == block.ID }); i >= 0 {
			t.replayed[i] = block
		} else {
			t.replayed = append(t.replayed[max(0, len(t.replayed)-maxReplayed):], block)
		}
		return
	}
	if t.shown == nil {
		t.shown = map[string]bool{}
	}
	first := !t.shown[block.ID]
	if first {
		t.count++
	}
	if first || !block.Open {
		t.shown[block.ID] = true
		if err := t.kept.add(block, first); err != nil {
			t.failure = fmt.Errorf("deckd could not store the conversation: %w", err)
		}
	}
	t.sink.Put(block)
}

func (t *thread) put(block deck.Block) {
	t.endText()
	t.show(block)
}

func (t *thread) prompt(block deck.Block) {
	t.settle()
	t.count, t.reply, t.shown = 0, "", nil
	t.show(block)
}

func (t *thread) stream(kind deck.BlockKind, message *sdk.MessageId, content sdk.ContentBlock) {
	if image := content.Image; image != nil && kind == deck.ReplyBlock {
		block := newBlock(kind, "")
		block.Media = []deck.Media{{Type: image.MimeType, Base64: image.Data}}
		t.put(block)
	}
	text, id := textOf(content), *cmp.Or(message, new(sdk.MessageId))
	if text == "" {
		return
	}
	if t.open.Kind != kind || t.message != id {
		t.endText()
		t.open, t.message = newBlock(kind, ""), id
		t.open.Open = true
		t.show(t.open)
	}
	if t.text.Len() <= deck.EntryLimit {
		t.text.WriteString(text)
	}
	if t.kept != nil {
		t.sink.Append(t.open.ID, text)
	}
}

func (t *thread) endText() {
	block := t.open
	if block.ID == "" {
		return
	}
	if block.Text, block.Open, t.open = t.text.String(), false, (deck.Block{}); block.Kind == deck.ReplyBlock {
		t.reply = block.Text
	}
	t.text.Reset()
	t.show(block)
}

func (t *thread) showCall(call *toolCall) {
	if !t.shown[call.block.ID] {
		t.endText()
	}
	t.show(call.card())
}

// showPlan keeps one card for a turn's plan.
func (t *thread) showPlan(entries []sdk.PlanEntry) {
	if len(entries) == 0 {
		return
	}
	if t.plan.ID == "" {
		t.endText()
		t.plan = newBlock(deck.ToolBlock, "")
	}
	var steps strings.Builder
	done, now := 0, ""
	for _, entry := range entries {
		mark := " "
		switch entry.Status {
		case sdk.PlanEntryStatusCompleted:
			mark, done = "x", done+1
		case sdk.PlanEntryStatusInProgress:
			mark, now = ">", ": "+entry.Content
		default:
		}
		fmt.Fprintf(&steps, "[%s] %s\n", mark, entry.Content)
	}
	t.plan.Tool = deck.ToolCard{
		Name: "Plan", Summary: fmt.Sprintf("%d of %d done%s", done, len(entries), now), Activity: deck.Thinking, Output: steps.String(), Result: deck.Succeeded,
	}
	t.show(t.plan)
}

// settle closes what a turn has left open.
func (t *thread) settle() {
	t.endText()
	for _, call := range slices.Collect(maps.Values(t.calls)) {
		if !call.ended {
			call.ended = true
			t.show(call.card())
		}
	}
	clear(t.calls)
	t.plan = deck.Block{}
}
