package chat

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

// maxPending is how far a follower may fall behind, before it gets the thread anew.
const maxPending = 1024

// thread is the newest stretch of a conversation, and those who follow it.
type thread struct {
	mu        sync.Mutex
	loaded    bool
	before    string
	entries   []*entry
	byID      map[string]*entry
	followers map[*Follower]struct{}
	// stale wakes whoever reads the agent's store again; it is nil without followers.
	stale chan struct{}
	// streamedAt is when text last came, whether or not it was kept.
	streamedAt time.Time
}

type entry struct {
	deck.Block
	streamed *strings.Builder // while it grows, since each += would copy it
}

func (t *thread) snapshot() deck.ChatUpdate {
	blocks := make([]deck.Block, len(t.entries))
	for i, e := range t.entries {
		blocks[i] = e.Block
	}
	return deck.ChatUpdate{Type: deck.ThreadUpdate, Thread: &deck.Thread{Blocks: blocks, Before: t.before}}
}

func (t *thread) tell(update deck.ChatUpdate) {
	for f := range t.followers {
		if f.behind = f.behind || len(f.pending) >= maxPending; !f.behind {
			f.pending = append(f.pending, update)
		}
		deck.Signal(f.wake)
	}
}

func (t *thread) replace(page deck.Thread) {
	t.loaded, t.before, t.entries, t.byID = true, page.Before, nil, map[string]*entry{}
	for _, block := range page.Blocks {
		t.set(block)
	}
}

// reset replaces the blocks, the followers' too.
func (t *thread) reset(page deck.Thread) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.replace(page)
	t.resend()
}

func (t *thread) resend() {
	for f := range t.followers {
		f.behind = true
		deck.Signal(f.wake)
	}
}

func (t *thread) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.loaded, t.entries, t.byID = false, nil, nil
}

func (t *thread) size() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.entries)
}

func (t *thread) set(block deck.Block) (changed bool) {
	known := t.byID[block.ID]
	if known == nil {
		known = new(entry)
		t.entries, t.byID[block.ID] = append(t.entries, known), known
	}
	changed = !reflect.DeepEqual(known.Block, block)
	*known = entry{Block: block}
	return changed
}

func (t *thread) put(block deck.Block) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loaded && t.set(block) {
		t.tell(deck.ChatUpdate{Type: deck.BlockUpdate, Block: &block})
	}
}

func (t *thread) append(id, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.streamedAt = time.Now()
	e := t.byID[id]
	if e == nil || !e.Open || text == "" || len(e.Text)+len(text) > deck.EntryLimit {
		return
	}
	if e.streamed == nil {
		e.streamed = new(strings.Builder)
		e.streamed.WriteString(e.Text)
	}
	e.streamed.WriteString(text)
	e.Text = e.streamed.String()
	t.tell(deck.ChatUpdate{Type: deck.TextUpdate, ID: id, Text: text})
}

// closeAll ends the blocks that a process has left open.
func (t *thread) closeAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		if e.Open {
			e.Open = false
			t.tell(deck.ChatUpdate{Type: deck.BlockUpdate, Block: new(e.Block)})
		}
	}
}

// merge takes a new reading of the store. Where that continues the thread, followers get only what has changed.
func (t *thread) merge(page deck.Thread) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from := 0
	if len(page.Blocks) > 0 && len(t.entries) > 0 {
		from = slices.IndexFunc(t.entries, func(e *entry) bool { return e.ID == page.Blocks[0].ID })
	}
	overlap := len(t.entries) - from
	if !t.loaded || from < 0 || len(t.entries) == 0 && page.Before != "" || overlap > len(page.Blocks) ||
		!slices.EqualFunc(t.entries[from:], page.Blocks[:overlap], func(e *entry, b deck.Block) bool { return e.ID == b.ID }) {
		t.replace(page)
		t.resend()
		return
	}
	for _, block := range page.Blocks {
		if t.set(block) {
			t.tell(deck.ChatUpdate{Type: deck.BlockUpdate, Block: &block})
		}
	}
	if len(page.Blocks) > 0 {
		t.replace(page) // Followers keep the older blocks, but deckd need not.
	}
}

// stir says that the session has changed.
func (t *thread) stir() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for f := range t.followers {
		f.stirred = true
		deck.Signal(f.wake)
	}
	deck.Signal(t.stale)
}
