package codex

import (
	"cmp"
	"strings"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
)

// feed makes blocks of what a chat's server says, on the goroutine that reads it. So they are ahead of the session's events.
type feed struct {
	sink   deck.ChatSink
	home   home
	cwd    string
	thread atomic.Pointer[string]
	open   map[string]*openBlock
}

type openBlock struct {
	deck.Block
	streamed strings.Builder
}

// feedNotice is appserver.Notice with what only a chat reads.
type feedNotice struct {
	appserver.Notice
	ItemID, Delta string
	Run           struct {
		ID, Status string
		Entries    []struct{ Text string }
	}
}

func (f *feed) take(message appserver.Message) {
	var n feedNotice
	if thread := f.thread.Load(); thread == nil || message.ID != nil || jsonl.Tolerant(message.Params, &n) != nil || n.ThreadID != *thread {
		return
	}
	switch now := time.Now().UTC(); message.Method {
	case appserver.ReplyDelta, appserver.PlanDelta:
		f.stream(n.ItemID, deck.ReplyBlock, n.Delta)
	case appserver.ThinkingDelta:
		f.stream(n.ItemID, deck.ThinkingBlock, n.Delta)
	case appserver.ThinkingBreak:
		if f.open[n.ItemID] != nil {
			f.stream(n.ItemID, deck.ThinkingBlock, paragraph)
		}
	case "item/started", "item/completed":
		if block, shown := f.home.itemBlock(&n.Item, f.cwd, message.Method == "item/completed"); shown {
			block.At = now
			f.put(block)
		} else if open := f.open[n.Item.ID]; open != nil && message.Method == "item/completed" {
			f.close(open)
		}
	case appserver.HookCompleted: // A call or prompt that a hook refuses leaves no item.
		if run := n.Run; (run.Status == "blocked" || run.Status == "stopped") && len(run.Entries) > 0 {
			f.put(notice(deck.NewID(now), now, "Blocked by a hook: "+run.Entries[0].Text))
		}
	case "turn/completed":
		// That includes a command that goes on in the background, whose result comes with its end.
		for _, open := range f.open {
			f.close(open)
		}
		if n.Turn.Status == "failed" {
			f.put(failure(n.Turn.ID, now, cmp.Or(n.Turn.Error.Message, "the turn failed")))
		} else if n.Turn.Status != "completed" {
			f.put(interruption(n.Turn.ID, now))
		}
	}
}

func (f *feed) put(block deck.Block) {
	if open := f.open[block.ID]; open != nil {
		block.At = open.At
	}
	if delete(f.open, block.ID); block.Open {
		f.open[block.ID] = &openBlock{Block: block}
	}
	f.sink.Put(block)
}

// stream opens a block with its first text, since many a message or thought has none.
func (f *feed) stream(id string, kind deck.BlockKind, text string) {
	if f.open[id] == nil {
		f.put(deck.Block{ID: id, Kind: kind, At: time.Now().UTC(), Open: true})
	}
	if streamed := &f.open[id].streamed; streamed.Len() < deck.EntryLimit {
		streamed.WriteString(text)
	}
	f.sink.Append(id, text)
}

func (f *feed) close(open *openBlock) {
	open.Open, open.Text = false, cmp.Or(open.streamed.String(), open.Text)
	f.put(open.Block)
}
