package chat

import (
	"slices"
	"strings"
	"unicode"

	"deckd/actors/deck"
	"deckd/api/deckctl/chat/markdown"
	"deckd/api/deckctl/tui"
)

// transcript is a conversation's blocks, and how much of each is in the scrollback, where nothing can be changed.
type transcript struct {
	blocks []*entry
	byID   map[string]*entry
	live   []*entry // those with something left to print, in order
}

type entry struct {
	deck.Block
	printed string // the start of a reply that is in the scrollback
	done    bool
	scanned int // how far a reply has been searched for a part that can be printed
	lines   tui.Memo
}

func (t *transcript) put(block deck.Block) {
	e := t.byID[block.ID]
	if e == nil {
		if e = new(entry); t.byID == nil {
			t.byID = map[string]*entry{}
		}
		t.blocks, t.live, t.byID[block.ID] = append(t.blocks, e), append(t.live, e), e
	}
	if e.Block, e.lines = block, (tui.Memo{}); block.Kind != deck.ReplyBlock {
		return
	}
	if !strings.HasPrefix(e.text(), e.printed) && !e.done {
		e.printed, e.scanned = "", 0 // The agent has taken it back, so it is printed anew.
	}
	if e.done && strings.HasPrefix(e.text(), e.printed) && strings.TrimSpace(e.rest()) != "" {
		e.done, t.live = false, append(t.live, e)
	}
}

func (t *transcript) extend(id, text string) {
	if e := t.byID[id]; e != nil {
		e.Text += text
	}
}

func (e *entry) text() string { return strings.TrimLeft(e.Text, "\n") }

func (e *entry) rest() string { return strings.TrimPrefix(e.text(), e.printed) }

// replace takes a new reading, as after a restart of deckd, so that nothing is printed twice.
// Only prompts keep their ids between readings; the other blocks are known by what they say.
func (t *transcript) replace(blocks []deck.Block) {
	old := *t
	*t = transcript{blocks: []*entry{}, byID: map[string]*entry{}}
	anchor, candidates := -1, old.blocks
	for i, block := range blocks {
		if e := old.byID[block.ID]; e != nil && e.done && e.Kind == deck.UserBlock {
			anchor = i
		}
	}
	if anchor >= 0 {
		candidates = candidates[slices.Index(candidates, old.byID[blocks[anchor].ID])+1:]
	}
	candidates = slices.Clone(candidates)
	for i, block := range blocks {
		e := &entry{Block: block, done: i <= anchor}
		if at := slices.IndexFunc(candidates, e.continues); at >= 0 && i > anchor {
			e.printed, e.done = candidates[at].printed, candidates[at].done
			candidates = slices.Delete(candidates, at, at+1)
		} else if e.done {
			e.printed = e.text()
		}
		if t.blocks, t.byID[block.ID] = append(t.blocks, e), e; !e.done {
			t.live = append(t.live, e)
		}
		t.put(block)
	}
}

func (e *entry) continues(old *entry) bool {
	switch {
	case e.ID == old.ID:
		return true
	case e.Kind != old.Kind || e.Kind == deck.UserBlock:
		return false
	case e.Kind == deck.ReplyBlock:
		return old.printed != "" && strings.HasPrefix(e.text(), old.printed)
	}
	return strings.TrimSpace(e.Text) == strings.TrimSpace(old.Text) && e.Tool.Name == old.Tool.Name && e.Tool.Summary == old.Tool.Summary
}

// finishBlocks prints what will not change any more. A call that runs holds nothing back, since it may run for long.
func (m *model) finishBlocks() {
	held := false
	m.live = slices.DeleteFunc(m.live, func(e *entry) bool {
		switch {
		case held:
		case !e.Open:
			m.print(m.blockLines(e, e.rest()))
			e.done, e.printed, e.lines = true, strings.TrimRightFunc(e.text(), unicode.IsSpace), tui.Memo{}
		case e.Kind == deck.ReplyBlock:
			m.printSettled(e)
			fallthrough
		case e.Kind != deck.ToolBlock:
			held = true
		}
		return e.done
	})
}

func (m *model) printSettled(e *entry) {
	end := strings.LastIndexByte(e.Text, '\n')
	if end <= e.scanned {
		return
	}
	e.scanned = end
	if part := e.rest()[:markdown.Settled(e.rest())]; part != "" {
		m.print(m.blockLines(e, part))
		e.printed += part
	}
}

// liveLines show the blocks that are not yet in the scrollback.
func (m *model) liveLines() (lines []tui.Line) {
	for _, e := range m.live {
		if r := m.Card.Request; r != nil && e.Open && e.Tool.Name == r.Tool {
			continue // The card shows it.
		}
		rest := e.rest()
		if block := e.lines.Get([2]int{len(e.printed), len(rest)}, m.Width, func() []tui.Line { return m.blockLines(e, rest) }); len(block) > 0 {
			lines = append(append(lines, nil), block[max(len(block)-m.Height, 0):]...)
		}
	}
	return lines
}

// lastReply is all that the agent has said since its last call or the last prompt.
func (t *transcript) lastReply() string {
	var texts []string
	for _, e := range slices.Backward(t.blocks) {
		if e.Kind == deck.ReplyBlock {
			texts = slices.Insert(texts, 0, e.text())
		} else if len(texts) > 0 {
			break
		}
	}
	return strings.Join(texts, "\n\n")
}
