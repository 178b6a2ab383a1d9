package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

const (
	// awayLimit is how long a script waits for a deckd that has gone.
	awayLimit = time.Minute
	// storeLag is how long an agent in a terminal may take to write its reply, and deckd to read it.
	storeLag = 2500 * time.Millisecond
)

var errStopped = errors.New("the turn was stopped")

// turn is the one that -p runs.
type turn struct {
	*cli.Env
	follower cli.ChatFollower
	message  deck.Message
	text     string
	earlier  map[string]bool // the blocks from before it
	noted    map[string]bool
}

func (o *options) oneTurn(ctx context.Context, found deck.Chat, text string) (err error) {
	lasting := ctx // No signal ends these calls, since what they start has to be ended.
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	context.AfterFunc(ctx, release) // A second one ends the program.
	chat := found
	if found.ID == "" {
		if chat, err = start(lasting, o.Env, found); err != nil {
			return err
		}
	}
	t := turn{Env: o.Env, text: text, earlier: map[string]bool{}, noted: map[string]bool{}, follower: cli.ChatFollower{
		Env: o.Env, GiveUp: awayLimit, Away: o.NoteAway, Subscription: ops.ChatSubscription{SessionRef: ref(chat), HoldsYolo: o.settings.Yolo},
	}}
	defer t.follower.Close()
	if err = t.join(ctx); err == nil {
		t.message, err = say(lasting, o.Env, t.follower.Stream.Chat, text, o.settings.Yolo)
	}
	var reply string
	if err == nil {
		reply, err = t.await(ctx)
	}
	if ctx.Err() != nil {
		err = cmp.Or(t.stop(lasting, chat), errStopped)
	}
	t.tidy(lasting, chat, found)
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(t.result(lasting, chat, reply))
	}
	if reply != "" {
		o.Out.Printf("%s\n", strings.TrimRight(reply, "\n"))
	}
	return nil
}

// join waits until the stream has told the conversation so far.
func (t *turn) join(ctx context.Context) error {
	for {
		update, err := t.follower.Next(ctx)
		if err != nil {
			return err
		}
		if update.Type == deck.ThreadUpdate {
			for _, block := range update.Thread.Blocks {
				t.earlier[block.ID] = true
			}
			return nil
		}
	}
}

func (t *turn) await(ctx context.Context) (reply string, err error) {
	t.message.Status = deck.MessageQueued // Only the stream's word counts, since that comes in order with its state.
	for over := false; !over; {
		update, err := t.follower.Next(ctx)
		if err != nil {
			return "", err
		}
		chat := t.follower.Stream.Chat
		if i := slices.IndexFunc(chat.Messages, func(m deck.Message) bool { return m.ID == t.message.ID }); i >= 0 {
			t.message = chat.Messages[i]
		}
		if status := t.message.Status; status.Settled() && status != deck.MessageDelivered {
			return "", fmt.Errorf("the message is %s: %s", status, t.message.Reason)
		}
		t.noteWaits(chat)
		// A new connection has its state before its thread.
		if update.Type != deck.TextUpdate && t.follower.Stream.Thread.Blocks != nil && t.message.Status.Settled() {
			_, followed := t.exchange()
			over = followed || !busy(chat)
		}
	}
	if inTerminal(t.follower.Stream.Chat) {
		lag, cancel := context.WithTimeout(ctx, storeLag)
		defer cancel()
		for err == nil {
			_, err = t.follower.Next(lag)
		}
	}
	return t.outcome(ctx)
}

// noteWaits tells a person what the turn waits for, once each.
func (t *turn) noteWaits(chat deck.Chat) {
	note := func(key, text string) {
		if !t.noted[key] {
			t.noted[key] = true
			t.Note("%s", text)
		}
	}
	for _, r := range chat.OpenRequests {
		note(r.ID, fmt.Sprintf("Request %s waits in the inbox: %s\nAnswer it in the page, or see `deckctl inbox`.", r.ID, requests.Summary(r)))
	}
	if m := t.message; m.Status == deck.MessageQueued && m.Reason != "" && (busy(chat) || chat.Budget == deck.BudgetExceeded) {
		note(m.ID, "The message is queued: "+screen.Line(m.Reason))
	}
}

// exchange returns the blocks that answer the message, and whether another prompt has followed them.
func (t *turn) exchange() (blocks []deck.Block, followed bool) {
	all := t.follower.Stream.Thread.Blocks
	isPrompt := func(b deck.Block) bool { return b.Kind == deck.UserBlock }
	mine := slices.IndexFunc(all, func(b deck.Block) bool {
		return isPrompt(b) && !t.earlier[b.ID] && strings.TrimSpace(b.Text) == strings.TrimSpace(t.text)
	})
	if mine < 0 { // A command may leave no prompt, or another than was typed.
		for _, block := range all {
			if isPrompt(block) {
				blocks = nil
			} else if !t.earlier[block.ID] {
				blocks = append(blocks, block)
			}
		}
		return blocks, false
	}
	blocks = all[mine+1:]
	steers := func(m deck.Message) bool { return m.Steer && m.At.After(t.message.At) }
	if next := slices.IndexFunc(blocks, isPrompt); next >= 0 && !slices.ContainsFunc(t.follower.Stream.Chat.Messages, steers) {
		return blocks[:next], true
	}
	return blocks, false
}

// outcome is the last thing that the agent said, or why the turn has no such thing.
func (t *turn) outcome(ctx context.Context) (reply string, err error) {
	chat := t.follower.Stream.Chat
	blocks, followed := t.exchange()
	var notice string
	for i, block := range blocks {
		switch {
		case block.Kind == deck.ReplyBlock && i > 0 && blocks[i-1].Kind == deck.ReplyBlock:
			reply += "\n\n" + block.Text
		case block.Kind == deck.ReplyBlock:
			reply, err = block.Text, nil
		case block.Kind == deck.ErrorBlock:
			err = errors.New(block.Text)
		case block.Kind == deck.NoticeBlock:
			notice = block.Text
		}
	}
	if !followed && (chat.State == deck.Errored || chat.State == deck.Ended) {
		return "", cmp.Or(err, errors.New(cmp.Or(chat.Reason, "the session has ended")))
	}
	if followed && err != nil {
		return "", err
	}
	return cmp.Or(reply, notice), t.checkNotStopped(ctx, chat)
}

// checkNotStopped reads the timeline, since a turn that somebody stops ends as idle as any other.
func (t *turn) checkNotStopped(ctx context.Context, chat deck.Chat) error {
	events, err := cli.Call(ctx, t.Env, ops.ListEvents, ops.EventPage{SessionRef: ref(chat)})
	began := slices.IndexFunc(events, func(e deck.Event) bool {
		return e.Message != nil && e.Message.ID == t.message.ID && e.Message.Status == deck.MessageSending
	})
	for _, event := range events[began+1:] {
		if event.Kind == deck.KindInterrupt && event.At.After(t.message.At) {
			return errStopped
		}
		if event.Kind == deck.KindReply && event.Subagent == nil && began >= 0 {
			break
		}
	}
	return err
}

// stop ends the turn, but leaves one alone that the message was only queued behind.
func (t *turn) stop(ctx context.Context, chat deck.Chat) error {
	if t.message.ID == "" {
		return nil
	}
	_, err := cli.Call(ctx, t.Env, ops.CancelMessage, ops.MessageRef{SessionRef: ref(chat), Message: t.message.ID})
	if err != nil {
		_, err = cli.Call(ctx, t.Env, ops.StopSession, ref(chat))
	}
	if deck.CodeOf(err) == deck.Conflict { // It has just ended.
		return nil
	}
	return err
}

// tidy takes the chat off the board if this turn put it there and nobody else uses it, and otherwise the turn out of the inbox.
func (t *turn) tidy(ctx context.Context, chat, found deck.Chat) {
	if found.ID == "" && removeIfEmpty(ctx, t.Env, chat.ID) {
		return
	}
	now, err := cli.Call(ctx, t.Env, ops.GetSession, ref(chat))
	joined := slices.ContainsFunc(now.Messages, func(m deck.Message) bool { return t.message.ID != "" && m.At.After(t.message.At) })
	switch {
	case err != nil || now.State == deck.Ended:
	case (found.ID == "" || found.State == deck.Ended) && now.Origin == deck.InChat && !joined:
		_, err = cli.Call(ctx, t.Env, ops.KillSession, ref(chat))
	case now.Unseen && !joined:
		_, err = cli.Call(ctx, t.Env, ops.MarkSeen, ops.Seen{SessionRef: ref(chat), Since: now.Since})
	}
	if err != nil {
		t.Note("The chat %s may still be on the board: %s", chat.ID, err)
	}
}

type result struct {
	ID    string `json:"id"`
	Agent string `json:"agent"`
	Reply string `json:"reply"`
	// CostUSD is the whole conversation's, and null where it is unknown.
	CostUSD  *float64 `json:"cost_usd"`
	Unpriced []string `json:"unpriced_models,omitempty"`
}

func (t *turn) result(ctx context.Context, chat deck.Chat, reply string) result {
	// The ledger waits for the agent's store, which the session's own figure trails.
	page, err := cli.Call(ctx, t.Env, ops.ReadConversation, ops.EntryPage{SessionRef: ref(chat), Limit: 1})
	if err != nil {
		t.Note("The cost is unknown: %s", err)
	}
	return result{chat.ID, chat.Agent, reply, page.Usage.CostUSD, page.Usage.Unpriced}
}
