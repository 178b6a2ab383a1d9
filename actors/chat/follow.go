package chat

import (
	"context"
	"reflect"
	"time"

	"deckd/actors/deck"
)

const (
	// PageBlocks is how many blocks a thread opens with.
	PageBlocks = 100
	// keptBlocks is how long a thread may grow in memory, before it is read anew between two turns.
	keptBlocks  = 4 * PageBlocks
	readTimeout = 30 * time.Second
)

// rereads are the pauses after a change at which a store is read, since an agent writes it a moment after its hooks.
var rereads = []time.Duration{100 * time.Millisecond, 400 * time.Millisecond, 1500 * time.Millisecond}

func (c *Chats) dress(record Record, block *deck.Block) {
	if block.Fit(); c.Dress != nil && !block.Open {
		c.Dress(record, block)
	}
}

func (c *Chats) read(ctx context.Context, record Record, before string, limit int) (page deck.Thread, err error) {
	if chatter, _ := c.chatter(record.Agent); chatter != nil && !deck.IsStartup(record.Session) {
		live, _ := c.Sessions.Live(record.Session)
		page, err = chatter.Read(ctx, deck.Past{Session: record.Session, Dir: record.Dir, Transcript: live.Seat.Transcript}, before, limit)
		for i := range page.Blocks {
			block := &page.Blocks[i]
			// In a store, a call without a result may also be one whose agent died.
			block.Open = block.Open && (live.State == deck.Working || live.State == deck.Waiting)
			c.dress(record, block)
		}
	}
	if page.Blocks == nil {
		page.Blocks = []deck.Block{}
	}
	return page, err
}

// Read returns a page of any conversation from its agent's store.
func (c *Chats) Read(ctx context.Context, name, before string, limit int) (deck.Thread, error) {
	record, err := c.Record(ctx, name)
	if err != nil {
		return deck.Thread{}, err
	}
	return c.read(ctx, record, before, limit)
}

// load brings the thread up to the store, unless a process feeds it. The caller holds the conversation's turn.
func (c *Chats) load(ctx context.Context, v *conversation) error {
	record, p := v.state()
	if p != nil {
		return nil
	}
	page, err := c.read(ctx, record, "", PageBlocks)
	if err == nil {
		v.thread.merge(page)
	}
	return err
}

// trim lets go of old blocks. Followers keep theirs.
func (c *Chats) trim(ctx context.Context, v *conversation) {
	if v.thread.size() <= keptBlocks {
		return
	}
	record, _ := v.state()
	if page, err := c.read(ctx, record, "", PageBlocks); err == nil {
		v.thread.mu.Lock()
		defer v.thread.mu.Unlock()
		v.thread.replace(page)
	}
}

// Follower gets one conversation's updates. A slow one delays nobody.
type Follower struct {
	chats        *Chats
	conversation *conversation
	wake         chan struct{}
	last         deck.Chat

	// Under the thread's lock.
	pending         []deck.ChatUpdate
	behind, stirred bool
}

// Follow starts with a conversation's state and thread.
func (c *Chats) Follow(ctx context.Context, name string) (*Follower, error) {
	v, err := c.hold(ctx, name)
	if err != nil {
		return nil, err
	}
	f := &Follower{chats: c, conversation: v, wake: make(chan struct{}, 1), behind: true, stirred: true}
	t := &v.thread
	t.mu.Lock()
	if t.followers == nil {
		t.followers, t.stale = map[*Follower]struct{}{}, make(chan struct{}, 1)
		go c.reread(v, t.stale) //nolint:gosec // It outlives the first follower, and ends with the last.
	}
	t.followers[f] = struct{}{}
	loaded := t.loaded
	t.mu.Unlock()
	if !loaded {
		err = c.using(ctx, v.id, nil, func(v *conversation) error { return c.load(ctx, v) })
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	deck.Signal(f.wake)
	return f, nil
}

// reread follows a conversation that runs outside deckd, until stale closes.
func (c *Chats) reread(v *conversation, stale <-chan struct{}) {
	defer c.Problems.Contain("reading the conversation " + v.id)
	var due <-chan time.Time
	for step := 0; ; {
		select {
		case _, followed := <-stale:
			if !followed {
				return
			}
			if live, _ := c.Sessions.Live(v.id); live.Origin != deck.InChat && (due == nil || step > 0) {
				step, due = 0, time.After(rereads[0])
			}
		case <-due:
			ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
			if err := c.using(ctx, v.id, nil, func(v *conversation) error { return c.load(ctx, v) }); err != nil {
				c.Log.Warn("could not read a conversation", "session", v.id, "error", err)
			}
			cancel()
			if step, due = step+1, nil; step < len(rereads) {
				due = time.After(rereads[step])
			}
		}
	}
}

// Wake says when Take has something.
func (f *Follower) Wake() <-chan struct{} { return f.wake }

// Take returns the updates since the last call.
func (f *Follower) Take(ctx context.Context) ([]deck.ChatUpdate, error) {
	t := &f.conversation.thread
	t.mu.Lock()
	updates, stirred := f.pending, f.stirred
	if f.behind {
		updates = []deck.ChatUpdate{t.snapshot()}
	}
	f.pending, f.behind, f.stirred = nil, false, false
	t.mu.Unlock()
	if !stirred {
		return updates, nil
	}
	chat, err := f.chats.Get(ctx, f.conversation.id)
	if err != nil || reflect.DeepEqual(chat, f.last) {
		return updates, err
	}
	state := deck.ChatUpdate{Type: deck.StateUpdate, Chat: &chat}
	first := f.last.ID == ""
	if f.last = chat; first {
		return append([]deck.ChatUpdate{state}, updates...), nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// Whoever sees a turn end has all its blocks.
	if updates = append(updates, f.pending...); f.behind {
		updates = []deck.ChatUpdate{t.snapshot()}
	}
	f.pending, f.behind = nil, false
	return append(updates, state), nil
}

// Close stops following.
func (f *Follower) Close() {
	t := &f.conversation.thread
	t.mu.Lock()
	if delete(t.followers, f); len(t.followers) == 0 {
		close(t.stale)
		t.followers, t.stale = nil, nil
	}
	t.mu.Unlock()
	f.chats.drop(f.conversation)
}
