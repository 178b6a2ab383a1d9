package claude

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/child"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

const (
	// maxBacklog is how many frames may wait for their commits, before the process is made to wait too.
	maxBacklog = 256
	// maxImageBytes keeps a message, in base64, to a line that deckd can read back.
	maxImageBytes = jsonl.MaxWholeLine * 2 / 3
)

// chat is the process of one chat. One goroutine reads it and feeds the thread at once, and
// another reports to the session in the same order, so that no token waits for a commit.
type chat struct {
	pipe
	session string
	offer   offer
	thread  liveThread
	turn    turn
	backlog chan func()
	drained chan struct{}
	begun   atomic.Bool // the session exists

	mu       sync.Mutex
	sending  map[string]*sending
	settings deck.ChatSettings // as last applied
	mode     string            // as it is now, which a grant can change
	usual    string            // the mode that the user's own settings give, or its duty
}

// sending is a message that the agent has yet to take.
type sending struct {
	block deck.Block
	steer bool
	taken chan error
}

func newChat(host agent.Host, sink deck.ChatSink, session string, order deck.ChatLaunch) *chat {
	c := &chat{session: session, backlog: make(chan func(), maxBacklog), drained: make(chan struct{}), sending: map[string]*sending{}}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.thread = liveThread{sink: sink, dir: order.Dir, calls: map[string]deck.Block{}}
	c.turn = turn{chat: c, sessions: host.Sessions, limits: host.Limits, dir: order.Dir, subagents: map[string]string{}, asking: map[string]chan struct{}{}, unread: map[string]bool{}}
	return c
}

func (c *chat) serve(started *child.Child) {
	c.child = started
	go func() {
		err := c.read(c.take)
		c.child.Close()
		c.end(cmp.Or(err, c.child.Wait()))
	}()
	go func() {
		defer close(c.drained)
		for c.life.Err() == nil || len(c.backlog) > 0 {
			if work, err := await(context.Background(), &c.pipe, c.backlog); err == nil {
				work()
			}
		}
	}()
}

func (c *chat) begin(ctx context.Context, order deck.ChatLaunch, mode string) error {
	settings := order.ChatSettings
	if err := c.thread.sink.Begin(ctx, c.session); err != nil {
		return err
	}
	c.begun.Store(true)
	c.mu.Lock()
	c.settings, c.mode, c.usual = deck.ChatSettings{Model: settings.Model, Mode: settings.Mode}, mode, "default"
	if settings.Mode == "" {
		c.usual = cmp.Or(mode, c.usual)
	}
	own := c.usual
	c.usual = modeFor(order.Duty.Access, own)
	insist := settings.Mode == "" && c.usual != own
	c.mu.Unlock()
	c.turn.report(deck.Event{Kind: deck.KindStart, Text: "in a chat"})
	return c.apply(ctx, settings, insist)
}

func (c *chat) take(f *frame) error {
	switch {
	case !c.begun.Load() && f.Type == "control_request":
		return c.decline(f.RequestID, "the chat has not begun")
	case !c.begun.Load():
		return nil
	case f.Type == "conversation_reset", f.Subtype == "init" && f.Session != c.session:
		return errors.New("it went on to another conversation")
	case f.Mode != "":
		c.mu.Lock()
		c.mode = f.Mode
		c.mu.Unlock()
	}
	if f.Type == "stream_event" {
		c.thread.stream(f)
		return nil
	}
	if f.Request.Subtype == "hook_callback" {
		f.hook, _ = parsePayload(f.Request.Input) // One that cannot be read gets an empty reply.
	}
	taken := c.taken(f)
	c.thread.take(f)
	return c.later(c.life, func() { c.turn.take(f); taken() })
}

// later runs work on the turn's goroutine, after all that has been read so far.
func (c *chat) later(ctx context.Context, work func()) error {
	select {
	case c.backlog <- work:
		return nil
	case <-c.life.Done():
		return context.Cause(c.life)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// taken shows the messages that a frame confirms. Their senders are told once the session has heard of the frame,
// so that the next message does not find it at rest.
func (c *chat) taken(f *frame) (tell func()) {
	opens := f.Subtype == "init" || f.Status == "compacting" || f.hook != nil && f.hook.Event == "UserPromptSubmit"
	var told []*sending
	var err error
	c.mu.Lock()
	for id, message := range c.sending {
		switch {
		case f.Command == id && f.State == "cancelled":
			err = deck.Errorf(deck.Unavailable, "a stop overtook it")
		case opens, f.Command == id && (message.steer || f.State == "completed"):
			c.thread.put(message.block)
		default:
			continue
		}
		told = append(told, message)
		delete(c.sending, id)
	}
	c.mu.Unlock()
	return func() {
		for _, message := range told {
			message.taken <- err
		}
	}
}

// leaving are the commands by which Claude Code goes on to another conversation.
var leaving = []string{"clear", "reset", "new", "resume", "continue"}

// Send implements deck.ChatProcess.
func (c *chat) Send(ctx context.Context, message deck.Message) error {
	if command, _ := message.Command(); slices.Contains(leaving, command) {
		return deck.Errorf(deck.Invalid, "a chat is one conversation, so it has no /%s; start or open another chat", command)
	}
	block := deck.Block{ID: uuid.NewString(), Kind: deck.UserBlock, At: time.Now().UTC(), Text: message.Text}
	content, err := attach(&block, message.Images)
	if err != nil {
		return err
	}
	sent := &sending{block, message.Steer, make(chan error, 1)}
	c.mu.Lock()
	c.sending[block.ID] = sent // Even after ctx, it is shown if it arrives.
	c.mu.Unlock()
	if err := c.write(ctx, object{"type": "user", "uuid": block.ID, "message": object{"role": "user", "content": content}}); err != nil {
		return err
	}
	refusal, err := await(ctx, &c.pipe, sent.taken)
	return cmp.Or(err, refusal)
}

// attach returns a prompt's content. Its text comes last, where Claude Code looks for a command.
func attach(block *deck.Block, images []string) (any, error) {
	if len(images) == 0 {
		return block.Text, nil
	}
	var content []object
	room := int64(maxImageBytes)
	for _, path := range images {
		data, err := watch.ReadFile(path, room)
		if err != nil {
			return nil, deck.Errorf(deck.Invalid, "cannot attach %s: %v", deck.Line(path, deck.PathLimit), err)
		}
		kind := http.DetectContentType(data)
		if !strings.HasPrefix(kind, "image/") {
			return nil, deck.Errorf(deck.Invalid, "%s is no image", deck.Line(path, deck.PathLimit))
		}
		room -= int64(len(data))
		block.Media = append(block.Media, deck.Media{Type: kind, Path: path})
		content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": kind, "data": data}})
	}
	if strings.TrimSpace(block.Text) != "" {
		content = append(content, object{"type": "text", "text": block.Text})
	}
	return content, nil
}

// Stop implements deck.ChatProcess.
func (c *chat) Stop(ctx context.Context) error {
	ended := c.turn.ended.Load()
	if err := c.call(ctx, "interrupt", object{"cancel_queued": true}, nil); err != nil {
		return err
	}
	stopped := make(chan struct{})
	if err := c.later(ctx, func() { c.turn.stopped(ended, stopped) }); err != nil {
		return err
	}
	_, err := await(ctx, &c.pipe, stopped)
	return err
}

// Ping implements deck.ChatProcess.
func (c *chat) Ping(ctx context.Context) error { return c.call(ctx, "mcp_status", object{}, nil) }

// Wait implements deck.ChatProcess.
func (c *chat) Wait() error {
	<-c.drained
	return context.Cause(c.life)
}

// Close implements deck.ChatProcess.
func (c *chat) Close() { c.child.Close() }
