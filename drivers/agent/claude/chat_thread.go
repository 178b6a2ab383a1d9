package claude

import (
	"cmp"
	"strings"
	"time"

	"deckd/actors/deck"
)

// liveThread turns a process's frames into blocks. Only put and notice are for other goroutines than the reader's.
type liveThread struct {
	sink deck.ChatSink
	dir  string

	response string     // the id of the one that streams
	open     deck.Block // its part that streams, if that is open
	streamed strings.Builder
	calls    map[string]deck.Block // those without a result
	// What the turn has shown.
	failed, stopped bool
}

func (t *liveThread) put(block deck.Block) {
	if block.At.IsZero() {
		block.At = time.Now().UTC()
	}
	t.sink.Put(block)
}

func (t *liveThread) notice(id, text string) {
	t.put(deck.Block{ID: id, Kind: deck.NoticeBlock, Text: text})
}

func (t *liveThread) stream(f *frame) {
	switch event := &f.Event; {
	case f.Subagent != "":
	case event.Type == "message_start", event.Type == "content_block_start":
		t.closeOpen()
		t.response = cmp.Or(event.Message.ID, t.response)
	case event.Delta.Text != "" || event.Delta.Thinking != "":
		if !t.open.Open {
			t.open = deck.Block{ID: partID(t.response, &event.Index, f.UUID), Kind: deck.ReplyBlock, At: time.Now().UTC(), Open: true}
			if event.Delta.Thinking != "" {
				t.open.Kind = deck.ThinkingBlock
			}
			t.put(t.open)
		}
		piece := event.Delta.Text + event.Delta.Thinking
		t.streamed.WriteString(piece)
		t.sink.Append(t.open.ID, piece)
	}
}

// closeOpen ends a part whose stream has broken off.
func (t *liveThread) closeOpen() {
	if t.open.Open {
		t.open.Open, t.open.Text = false, t.streamed.String()
		t.put(t.open)
	}
	t.open = deck.Block{}
	t.streamed.Reset()
}

func (t *liveThread) take(f *frame) {
	switch {
	case f.Subagent != "":
		return
	case f.Type == "result":
		t.conclude(f)
		return
	case f.hook != nil && f.hook.AgentID == "":
		t.dir = cmp.Or(f.hook.Cwd, t.dir)
		if call, known := t.calls[f.hook.ID]; known && f.hook.isShell() { // The user may have edited the command.
			call.Tool = f.hook.card(t.dir)
			t.calls[call.ID] = call
		}
	case f.returns():
		t.finishCalls(f)
	}
	f.Cwd = t.dir
	t.stopped = t.stopped || f.Type == "user" && strings.HasPrefix(f.Message.Content.text(), interruptPrefix)
	for _, block := range f.blocks() {
		switch block.At = cmp.Or(block.At, time.Now().UTC()); block.Kind {
		case deck.UserBlock: // Send has put the prompts, so this is context that Claude Code has added.
			continue
		case deck.ToolBlock:
			t.calls[block.ID] = block
		case t.open.Kind:
			block.ID, t.open = t.open.ID, deck.Block{}
			t.streamed.Reset()
		case deck.ErrorBlock:
			t.failed = true
		default:
		}
		t.put(block)
	}
}

func (t *liveThread) finishCalls(f *frame) {
	for _, one := range f.Message.Content {
		result := returned{part: one, outcome: f.ToolOutcome}
		for _, fate := range f.ToolFates {
			result.denied = result.denied || fate.ID == one.ToolUseID && fate.NotRun != ""
		}
		if block, known := t.calls[one.ToolUseID]; known {
			delete(t.calls, block.ID)
			result.finish(&block)
			t.put(block)
		}
	}
}

func (t *liveThread) conclude(f *frame) {
	t.closeOpen()
	for _, block := range t.calls {
		block.Open = false
		t.put(block)
	}
	clear(t.calls)
	if f.aborted = t.stopped || strings.HasPrefix(f.Ending, "aborted"); f.failure() != "" && !t.failed {
		t.put(deck.Block{ID: f.UUID, Kind: deck.ErrorBlock, Text: f.failure()})
	}
	t.failed, t.stopped = false, false
}

// failure says why a turn has failed, if it has.
func (f *frame) failure() string {
	if f.aborted || !f.IsError && f.Subtype == "success" {
		return ""
	}
	return cmp.Or(f.Result, strings.Join(f.Errors, "\n"), "Claude Code ended the turn with "+f.Subtype)
}
