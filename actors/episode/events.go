package episode

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// lag is how far apart an event and its transcript's record may be.
const lag = 5 * time.Second

// eachEvent gives the events of a session's main thread, the newest first, while use returns true.
func (e *Episodes) eachEvent(ctx context.Context, session string, use func(*deck.Event) bool) error {
	const page = 500
	for before := int64(0); ; {
		events, err := e.Store.Events(ctx, session, 0, before, page)
		for i := len(events) - 1; i >= 0; i-- {
			if events[i].Subagent == nil && !use(&events[i]) {
				return nil
			}
		}
		if err != nil || len(events) < page {
			return err
		}
		before = events[0].N
	}
}

// witness is what deckd's own events add to a transcript. It takes them from the newest on.
type witness struct {
	turns    []seenTurn
	messages map[string]*seenMessage
	closer   string
}

// seenTurn is a turn that deckd saw begin, and what told it of the end. That is empty while nothing has.
type seenTurn struct {
	at          time.Time
	key, closer string
}

// seenMessage is one that deckd has passed on.
type seenMessage struct {
	start           string
	queued, settled time.Time
	own, astray     bool
}

func (w *witness) add(e *deck.Event) {
	switch last := len(w.turns) - 1; {
	case e.Kind == deck.KindReply, e.Kind == deck.KindError, e.Kind == deck.KindInterrupt:
		w.closer = string(e.Source)
	case e.Kind == deck.KindEnd:
		w.closer = string(deck.AtSessionEnd)
	case e.Kind == deck.KindStatus && e.Status == deck.Idle && (w.closer == "" || w.closer == nextPrompt || w.closer == string(deck.AtSessionEnd)):
		w.closer = string(deck.FromStatus)
	case e.Kind == deck.KindPrompt && last >= 0 && e.Key != "" && e.Key == w.turns[last].key && w.closer == nextPrompt:
		w.turns[last].at = e.At // The later prompt has steered this one's turn.
	case e.Kind == deck.KindPrompt:
		w.turns, w.closer = append(w.turns, seenTurn{e.At, e.Key, w.closer}), nextPrompt
	case e.Kind == deck.KindMessage && e.Message != nil:
		w.addMessage(e)
	}
}

const nextPrompt = "next_prompt"

func (w *witness) addMessage(e *deck.Event) {
	m := w.messages[e.Message.ID]
	if m == nil {
		m = &seenMessage{astray: e.Message.Status == deck.MessageCancelled || e.Message.Status == deck.MessageFailed}
		if e.Message.Status.Settled() {
			m.settled = e.At
		}
		if w.messages == nil {
			w.messages = map[string]*seenMessage{}
		}
		w.messages[e.Message.ID] = m
	}
	by := e.Message.By
	m.queued, m.start = e.At, cmp.Or(startOf(e.Message.Text), m.start)
	m.own = m.own || by == "deckd" || strings.HasPrefix(by, "task ") || !e.Message.SendAt.IsZero()
}

func startOf(text string) string { return deck.Line(text, deck.NameLimit/2) }

// automatic reports whether deckd wrote a prompt. Once a message's text has expired, the time of its delivery decides.
func (w *witness) automatic(prompt *deck.Block) bool {
	for _, m := range w.messages {
		if !m.own || m.astray || prompt.At.Before(m.queued.Add(-lag)) || !m.settled.IsZero() && prompt.At.After(m.settled.Add(lag)) {
			continue
		}
		if m.start == startOf(prompt.Text) || m.start == "" && prompt.At.After(m.settled.Add(-lag)) {
			return true
		}
	}
	return false
}

// takeClosers counts the turns from a time on by what closed them, and forgets those.
func (w *witness) takeClosers(from time.Time, open bool) (counts map[string]int) {
	for len(w.turns) > 0 && !w.turns[0].at.Before(from.Add(-lag)) {
		if closer := w.turns[0].closer; closer != "" || !open {
			if counts == nil {
				counts = map[string]int{}
			}
			counts[cmp.Or(closer, "nothing")]++
		}
		w.turns = w.turns[1:]
	}
	return counts
}

// teller retells events as blocks, for a session without a transcript. It takes them from the newest on.
type teller struct {
	*cutter
	ended []string    // the calls whose start is yet to come
	held  *deck.Event // a prompt, until the events before it show whether it steered
	// since are the events before the held prompt, which have not shown that yet.
	since []*deck.Event
}

func (t *teller) add(e *deck.Event) (more bool) {
	const patience = 1024
	if t.held != nil {
		switch e.Kind {
		case deck.KindPrompt:
			t.release(e.Key == t.held.Key)
		case deck.KindReply, deck.KindError, deck.KindInterrupt, deck.KindEnd:
			t.release(false)
		default:
			if t.since = append(t.since, e); len(t.since) == patience {
				t.release(false)
			}
			return !t.stopped
		}
	}
	if e.Kind == deck.KindPrompt && e.Key != "" {
		t.held = e
	} else {
		t.tell(e, false)
	}
	return !t.stopped
}

func (t *teller) release(steers bool) {
	if t.held != nil {
		t.tell(t.held, steers)
	}
	for _, e := range t.since {
		t.tell(e, false)
	}
	t.held, t.since = nil, nil
}

func (t *teller) finish() {
	t.release(false)
	t.cutter.finish()
}

func (t *teller) tell(e *deck.Event, steers bool) {
	block := deck.Block{ID: e.ID, At: e.At, Text: e.Text, Steers: steers}
	switch e.Kind {
	case deck.KindPrompt:
		if block.Kind = deck.UserBlock; !steers {
			t.ended = nil
		}
	case deck.KindReply:
		block.Kind = deck.ReplyBlock
	case deck.KindError:
		block.Kind = deck.ErrorBlock
	case deck.KindInterrupt:
		block.Kind, block.Text = deck.NoticeBlock, deck.StoppedNotice
	case deck.KindToolStart, deck.KindToolEnd:
		if !t.call(e, &block) {
			return
		}
	case deck.KindEnd:
		t.cut(endBoundary(e.Text))
		return
	default:
		return
	}
	t.turn.expired = t.turn.expired || e.BodyExpired
	t.cutter.add(block)
}

// call reports false for the start of a call whose end has told of it.
func (t *teller) call(e *deck.Event, block *deck.Block) bool {
	call := e.Call
	if call == nil {
		return false
	}
	const mostParallel = 256
	name := cmp.Or(call.ID, call.Action, call.Tool)
	if e.Kind == deck.KindToolEnd {
		t.ended = append(t.ended[max(0, len(t.ended)-mostParallel):], name)
	} else if i := slices.Index(t.ended, name); i >= 0 {
		t.ended = slices.Delete(t.ended, i, i+1)
		return false
	}
	block.Kind, block.Text = deck.ToolBlock, ""
	block.Tool = deck.ToolCard{Name: call.Tool, Summary: call.Summary, Activity: call.Activity, Result: call.Result, Output: e.Text}
	if call.Activity == deck.Running {
		block.Tool.Command = call.Summary
	}
	return true
}

func endBoundary(reason string) deck.Boundary {
	if reason == deck.Cleared || reason == deck.MovedOn || strings.HasPrefix(reason, deck.WentOn) {
		return deck.AtClear
	}
	return deck.AtSessionEnd
}
