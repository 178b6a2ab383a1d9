package opencode

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

const (
	// cleanup is how long opencode may take to clear up a turn that it has called idle. Meanwhile it would store a prompt without running it.
	cleanup = 5 * time.Second
	// longRetry is a wait for the provider that the thread tells of.
	longRetry = time.Minute
)

// feed turns a server's events into one session's blocks.
type feed struct {
	sink         deck.ChatSink
	session, dir string
	needsLogin   atomic.Bool

	mu      sync.Mutex
	changed chan struct{} // nil while nobody waits
	heard   string        // the newest event; their ids rise
	// prompt and step are the newest messages of each side. Older ones change only when they are pruned.
	prompt, step message
	open         map[string]*openBlock
	busy         bool
	clearsUntil  time.Time
	// What has come of the last message that was sent.
	stored, taken bool
	failure       string
}

type openBlock struct {
	deck.Block
	streamed strings.Builder
	shown    bool
}

type busEvent struct {
	ID, Type   string
	Properties struct {
		SessionID, PartID, Field, Delta string
		Info                            message
		Part                            part
		Error                           *fault
		Status                          struct {
			Type, Message string
			Next          int64
		}
	}
}

// await returns once a condition holds, which it tests under the lock.
func (f *feed) await(ctx context.Context, condition func() bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !condition() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if f.changed == nil {
			f.changed = make(chan struct{})
		}
		changed := f.changed
		f.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		f.mu.Lock()
	}
	return nil
}

// expect says whether a message can go now. taken then waits until a turn runs with it.
func (f *feed) expect(steer bool) (taken func(context.Context) error, ready bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.busy && !steer || time.Now().Before(f.clearsUntil) {
		return nil, false
	}
	f.stored, f.taken, f.failure = false, false, ""
	return func(ctx context.Context) error {
		var refusal error
		if err := f.await(ctx, func() bool {
			if !f.taken && f.failure != "" {
				refusal = deck.Errorf(deck.Conflict, "%s", f.failure)
			}
			return f.taken || refusal != nil
		}); err != nil {
			return err
		}
		return refusal
	}, true
}

func (f *feed) take(line []byte) {
	var e busEvent
	_ = jsonl.Decode(line, &e) // Other types of event use the same names for other things.
	p := &e.Properties
	if p.SessionID != f.session {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch e.Type {
	case "message.part.delta":
		if block := f.open[p.PartID]; block != nil && p.Field == "text" {
			f.stream(block, p.Delta)
		}
	case "message.part.updated":
		f.takePart(&p.Part)
	case "message.updated":
		f.takeMessage(p.Info)
	case "session.status":
		f.takeStatus(p.Status.Type)
		if next := time.UnixMilli(p.Status.Next); time.Until(next) > longRetry {
			f.sink.Put(deck.Block{ID: e.ID, Kind: deck.NoticeBlock, At: time.Now().UTC(), Text: fmt.Sprintf(
				"%s. opencode tries again at %s; to go on sooner, stop the turn and choose another model or switch agent.", quoted(p.Status.Message), clock(next))})
		}
	case "session.error":
		// Within a step, the step's own message tells of it, unless opencode recovers.
		if p.Error != nil && p.Error.Name != aborted && f.failure == "" && (!f.busy || !f.step.running()) {
			f.fail(deck.Block{ID: e.ID, Kind: deck.ErrorBlock, At: time.Now().UTC(), Text: p.Error.explain(time.Now())}, p.Error)
		}
	}
	f.heard, f.taken = max(f.heard, e.ID), f.taken || f.stored && f.busy
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

func (f *feed) fail(block deck.Block, cause *fault) {
	f.failure = block.Text
	f.needsLogin.Store(cause.loggedOut() || cause.lacksModel())
	f.sink.Put(block)
}

func (f *feed) takeStatus(status string) {
	wasBusy := f.busy
	if f.busy, f.clearsUntil = status != "idle", (time.Time{}); f.busy {
		return
	}
	if wasBusy && f.step.running() { // After an error or an abort opencode says idle twice.
		f.clearsUntil = time.Now().Add(cleanup)
	}
	for _, block := range f.open {
		if block.Open, block.Text = false, block.streamed.String(); block.shown {
			f.sink.Put(block.Block)
		}
	}
	clear(f.open)
}

func (f *feed) takeMessage(m message) {
	switch {
	case m.Role == "user" && m.ID != f.prompt.ID && m.Time.Created >= f.prompt.Time.Created:
		f.prompt = m
	case m.Role == "assistant" && m.ID != f.step.ID && (m.running() || m.Time.Created >= f.step.Time.Created):
		// opencode encodes an event only as it sends it, so the one that begins a response may hold its end. Its parts and its end still follow.
		m.Time.Completed, m.Error = 0, nil
		f.step = m
	case m.Role == "assistant" && m.ID == f.step.ID:
		f.step = m
		if ending, found := m.ending(); found && ending.Kind == deck.ErrorBlock {
			f.fail(ending, m.Error)
		} else if found {
			f.sink.Put(ending)
		}
	}
}

func (f *feed) takePart(p *part) {
	if p.MessageID == f.prompt.ID {
		f.prompt.parts = append(f.prompt.parts, *p)
		if block, found := f.prompt.asked(); found {
			f.stored = true
			f.sink.Put(block)
		}
		return
	}
	if p.MessageID != f.step.ID {
		return
	}
	block, known := f.step.block(p, f.dir)
	if !known {
		return
	}
	delete(f.open, p.ID)
	if block.Open = block.Open && f.busy; block.Open {
		f.open[p.ID] = &openBlock{Block: block, shown: !blank(block)}
		f.open[p.ID].streamed.WriteString(block.Text)
	}
	if !blank(block) {
		f.sink.Put(block)
	}
}

// stream shows a text from its first word, since many stay blank.
func (f *feed) stream(block *openBlock, delta string) {
	if !block.shown && strings.TrimSpace(delta) != "" {
		block.shown, block.Text = true, block.streamed.String()
		f.sink.Put(block.Block)
	}
	if block.streamed.WriteString(delta); block.shown {
		f.sink.Append(block.ID, delta)
	}
}
