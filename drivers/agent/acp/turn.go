package acp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

const (
	maxImageBytes = 20 << 20
	maxTurnBlocks = 10_000
	// An agent has stopPatience to end its turn. Whoever stops it waits only for stopWait.
	stopPatience, stopWait = 5 * time.Second, time.Second
)

type turn struct {
	done chan struct{}
	// open ends when its requests are to be given up.
	open    context.Context
	giveUp  context.CancelFunc
	asking  sync.WaitGroup
	stopped bool
}

// Send implements deck.ChatProcess. The protocol confirms no prompt, so one counts as taken once it is written.
func (c *chat) Send(ctx context.Context, message deck.Message) error {
	block := newBlock(deck.UserBlock, message.Text)
	prompt, err := c.attach(&block, message.Images)
	if err != nil {
		return err
	}
	c.mu.Lock()
	if c.turn != nil || c.life.Err() != nil {
		c.mu.Unlock()
		return deck.Errorf(deck.Unavailable, "the last turn has yet to end")
	}
	running := &turn{done: make(chan struct{})}
	running.open, running.giveUp = context.WithCancel(c.life)
	c.turn = running
	c.bytes.Store(0)
	c.stray.Store(0)
	c.thread.prompt(block)
	c.report(deck.Event{Kind: deck.KindPrompt, Text: message.Text})
	c.mu.Unlock()
	forget(c.wrote)
	go func() { //nolint:gosec // The turn outlives the sending.
		answer, err := call[sdk.PromptResponse](context.Background(), c.wire, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: c.native, Prompt: prompt})
		c.conclude(running, answer.StopReason, err)
	}()
	return c.await(ctx, c.wrote)
}

func (c *chat) attach(block *deck.Block, images []string) (prompt []sdk.ContentBlock, _ error) {
	if len(images) > 0 && !c.greeting.AgentCapabilities.PromptCapabilities.Image {
		return nil, deck.Errorf(deck.Invalid, "%s takes no images", c.chatter.Name)
	}
	if block.Text != "" {
		prompt = append(prompt, sdk.TextBlock(block.Text))
	}
	for _, path := range images {
		data, err := watch.ReadFile(path, maxImageBytes)
		kind := http.DetectContentType(data)
		if err != nil {
			return nil, deck.Errorf(deck.Invalid, "cannot attach %s: %v", deck.Line(path, deck.PathLimit), err)
		} else if !strings.HasPrefix(kind, "image/") {
			return nil, deck.Errorf(deck.Invalid, "%s is no image", deck.Line(path, deck.PathLimit))
		}
		block.Media = append(block.Media, deck.Media{Type: kind, Path: path})
		prompt = append(prompt, sdk.ImageBlock(base64.StdEncoding.EncodeToString(data), kind))
	}
	return prompt, nil
}

func (c *chat) conclude(running *turn, reason sdk.StopReason, err error) {
	defer close(running.done)
	c.mu.Lock()
	running.giveUp()
	c.mu.Unlock()
	running.asking.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.turn = nil
	c.thread.settle()
	ending := deck.Event{Kind: deck.KindError}
	switch {
	case c.life.Err() != nil: // The end of the process tells why.
		return
	case running.stopped || reason == sdk.StopReasonCancelled:
		ending.Kind = deck.KindInterrupt
		c.thread.put(newBlock(deck.NoticeBlock, deck.StoppedNotice))
	case err != nil:
		ending.Text = c.worded(err).Error()
	case reason == sdk.StopReasonMaxTokens:
		ending.Text = "the agent reached its limit of tokens"
	case reason == sdk.StopReasonMaxTurnRequests:
		ending.Text = "the agent reached its limit of steps in one turn"
	case reason == sdk.StopReasonRefusal:
		ending.Text = "the agent refused to go on"
	default:
		ending.Kind, ending.Text = deck.KindReply, c.thread.reply
	}
	if ending.Kind == deck.KindError {
		c.thread.put(newBlock(deck.ErrorBlock, ending.Text))
	}
	c.report(ending)
}

// Stop implements deck.ChatProcess.
func (c *chat) Stop(ctx context.Context) error {
	c.mu.Lock()
	running := c.turn
	if running != nil {
		running.stopped = true
	}
	c.mu.Unlock()
	if running == nil {
		return nil
	}
	go func() {
		// Ahead of the requests' ends, which alone would let the turn go on. It fails only with the process.
		_ = c.conn.SendNotification(c.life, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.native})
		running.giveUp()
	}()
	time.AfterFunc(stopPatience, func() {
		select {
		case <-running.done:
		default:
			c.Close()
		}
	})
	select {
	case <-running.done:
	case <-ctx.Done():
	case <-time.After(stopWait):
	}
	return nil
}

// Wait implements deck.ChatProcess.
func (c *chat) Wait() error {
	err := c.wire.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.thread.settle()
	return err
}

// update takes a notification. One that cannot be read may be of a later version, and is skipped.
func (c *chat) update(params json.RawMessage) error {
	defer c.chatter.Problems.Contain("an update of " + c.chatter.Name)
	var n sdk.SessionNotification
	readable := json.Unmarshal(params, &n) == nil
	c.mu.Lock()
	defer c.mu.Unlock()
	if readable && (c.native == "" || c.native == n.SessionId) {
		c.take(&n.Update)
	}
	if c.thread.count > maxTurnBlocks && c.session != "" {
		return fmt.Errorf("it sent over %d calls and messages in one turn", maxTurnBlocks)
	}
	return c.thread.failure
}

func (c *chat) take(u *sdk.SessionUpdate) {
	var news deck.Facts
	switch {
	case u.UserMessageChunk != nil && c.session == "": // Later ones only echo deckd's own.
		c.thread.stream(deck.UserBlock, u.UserMessageChunk.MessageId, c.spoken(u.UserMessageChunk.Content))
	case u.AgentMessageChunk != nil:
		if mode, changed := strings.CutPrefix(textOf(u.AgentMessageChunk.Content), "[MODE_UPDATE] "); changed && c.family() == gemini {
			c.offer.mode.current = mode
		} else {
			c.thread.stream(deck.ReplyBlock, u.AgentMessageChunk.MessageId, c.spoken(u.AgentMessageChunk.Content))
		}
	case u.AgentThoughtChunk != nil:
		c.thread.stream(deck.ThinkingBlock, u.AgentThoughtChunk.MessageId, u.AgentThoughtChunk.Content)
	case u.ToolCall != nil:
		c.advance(c.called(asPatch(u.ToolCall)))
	case u.ToolCallUpdate != nil:
		p := u.ToolCallUpdate
		c.advance(c.called(sdk.ToolCallUpdate{
			ToolCallId: p.ToolCallId, Name: p.Name, Title: p.Title, Kind: p.Kind, Status: p.Status, Content: p.Content, Locations: p.Locations, RawInput: p.RawInput,
		}))
	case u.Plan != nil:
		c.thread.showPlan(u.Plan.Entries)
	case u.AvailableCommandsUpdate != nil:
		c.offer.announce(u.AvailableCommandsUpdate.AvailableCommands)
		deck.Signal(c.announced)
	case u.CurrentModeUpdate != nil:
		c.offer.mode.current = string(u.CurrentModeUpdate.CurrentModeId)
	case u.ConfigOptionUpdate != nil:
		c.offer.configure(u.ConfigOptionUpdate.ConfigOptions)
	case u.SessionInfoUpdate != nil:
		news.AutoTitle, _ = u.SessionInfoUpdate.Title.Value()
	case u.UsageUpdate != nil:
		news.ContextUsed, news.ContextWindow = int(max(u.UsageUpdate.Used, 0)), int(max(u.UsageUpdate.Size, 0))
		if cost := u.UsageUpdate.Cost; cost != nil && cost.Currency == "USD" {
			news.AgentCost = max(deck.Dollars(cost.Amount), 0)
		}
	}
	c.tell(news)
}

// advance shows a call, and reports its start and end. The start waits for its input, which an agent may still be writing.
func (c *chat) advance(call *toolCall) {
	if call.ended {
		return
	}
	call.ended = call.result() != ""
	c.thread.showCall(call)
	if !call.started && (call.ended || call.asked || call.status == sdk.ToolCallStatusInProgress) && c.turn != nil {
		call.started = true
		c.report(deck.Event{Kind: deck.KindToolStart, Call: call.call()})
	}
	if call.ended && c.turn != nil {
		c.report(deck.Event{Kind: deck.KindToolEnd, Call: call.call()})
	}
	if call.ended {
		call.content, call.input = nil, nil
	}
}
