package fold

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// keptSettled is how many settled messages a session remembers, for their senders and for repeats.
// Of older ones it keeps a full queue of those that went astray, so a sender knows that one which is gone needs no care.
const keptSettled = 16

// Outgoing is a message with what deckd needs to deliver it once.
type Outgoing struct {
	deck.Message
	// Carried means that the reply to a hook took it, so that the agent's next move confirms it.
	Carried bool      `json:"carried,omitempty"`
	SentAt  time.Time `json:"sent_at,omitzero"`
	// Stopped means that a stop came while it was under way, so it does not go back into the queue.
	Stopped bool `json:"stopped,omitempty"`
	// Parked means that its SendAt has yet to come.
	Parked bool `json:"parked,omitempty"`
}

// Message finds a message that is queued or was settled lately.
func (s *State) Message(id string) (deck.Message, bool) {
	if i := s.messageIndex(id); i >= 0 {
		return s.Outbox[i].Message, true
	}
	return deck.Message{}, false
}

func (s *State) messageIndex(id string) int {
	return slices.IndexFunc(s.Outbox, func(o Outgoing) bool { return o.ID == id })
}

// Queued returns the oldest queued message, or the oldest that steers. Only one is under way at a time.
func (s *State) Queued(steerOnly bool) (deck.Message, bool) {
	if slices.ContainsFunc(s.Outbox, func(o Outgoing) bool { return o.Status == deck.MessageSending }) {
		return deck.Message{}, false
	}
	for _, outgoing := range s.Outbox {
		if outgoing.Status == deck.MessageQueued && !outgoing.Parked && (outgoing.Steer || !steerOnly) {
			return outgoing.Message, true
		}
	}
	return deck.Message{}, false
}

// Due returns the message that it is safe to send now.
func (s *State) Due() (deck.Message, bool) {
	if len(s.Outbox) == 0 || s.obstacle(true) != "" {
		return deck.Message{}, false
	}
	return s.Queued(s.obstacle(false) != "")
}

// obstacle says what keeps a message from being sent, if anything does.
func (s *State) obstacle(steer bool) string {
	switch state := s.Shown(); {
	case s.Budget.State == deck.BudgetExceeded:
		return "the session is over its budget"
	case state == deck.Waiting:
		return "the session is waiting for an answer"
	case state == deck.Working && (!steer || s.Stop.Main):
		return "the turn is still running"
	case state == deck.Errored && !slices.ContainsFunc(s.Outbox, func(o Outgoing) bool { return o.reopens(s.Since) }):
		// Otherwise one rate limit would use up the whole queue.
		return "the last turn failed; the next message that you send or type goes on with the queue"
	case state != deck.Working && state != deck.Idle && state != deck.Errored:
		return "the session is not ready"
	}
	return ""
}

func (s *State) messages() []deck.Message {
	messages := make([]deck.Message, len(s.Outbox))
	for i, outgoing := range s.Outbox {
		if messages[i] = outgoing.Message; outgoing.Status == deck.MessageQueued && !outgoing.Parked {
			messages[i].Reason = cmp.Or(s.obstacle(outgoing.Steer), outgoing.Reason, "an earlier message goes first")
		}
	}
	return messages
}

func (s *step) message() Effect {
	e := &s.event
	if e.Message == nil {
		return Ignored
	}
	i := s.messageIndex(e.Message.ID)
	if i < 0 && !e.Message.SendAt.IsZero() {
		s.Outbox = slices.Insert(s.Outbox, 0, Outgoing{Message: *e.Message, Parked: true})
		return Logged
	}
	if i < 0 && (e.Message.Text != "" || len(e.Message.Images) > 0) {
		s.Outbox = append(s.Outbox, Outgoing{Message: *e.Message})
		return Logged
	}
	if i < 0 || s.Outbox[i].Status.Settled() || s.Outbox[i].Status == e.Message.Status && s.Outbox[i].Reason == e.Message.Reason {
		return Ignored
	}
	outgoing := &s.Outbox[i]
	if outgoing.Stopped && e.Message.Status == deck.MessageQueued {
		e.Message = &deck.Message{ID: outgoing.ID, Status: deck.MessageCancelled, Reason: deck.TurnStopped}
	}
	outgoing.Status, outgoing.Reason, outgoing.Route = e.Message.Status, e.Message.Reason, e.Message.Route
	outgoing.Parked = false
	if outgoing.Status == deck.MessageSending {
		outgoing.SentAt, outgoing.Carried = e.At, e.Status == deck.Working
	}
	// The turn has begun, even if no event shows it yet; else the next message would follow at once.
	// A typed prompt has shown it, and a typed command may begin none.
	if outgoing.Carried || outgoing.Status == deck.MessageDelivered && !outgoing.Route.Typed() {
		at := e.At
		e.At = outgoing.SentAt
		if s.work() {
			s.Stop.Main = false
		}
		e.At = at
	}
	if outgoing.Status == deck.MessageQueued || outgoing.Status == deck.MessageSending && !outgoing.Carried {
		return Noted
	}
	s.tidyOutbox()
	return Logged
}

// promote puts a queued message first, as if it had just been sent.
func (s *step) promote() Effect {
	e := &s.event
	if e.Message == nil || s.messageIndex(e.Message.ID) < 0 {
		return Ignored
	}
	i := s.messageIndex(e.Message.ID)
	outgoing := s.Outbox[i]
	outgoing.At, outgoing.Parked, outgoing.Steer = e.At, false, false
	// Not before the settled ones, where it would be forgotten as soon as it joins them.
	first := slices.IndexFunc(s.Outbox[:i], func(o Outgoing) bool { return !o.Status.Settled() })
	if s.Outbox[i] = outgoing; first >= 0 {
		s.Outbox = slices.Insert(slices.Delete(s.Outbox, i, i+1), first, outgoing)
	}
	return Logged
}

// confirmCarried settles a message that a hook took, by what the main thread does next.
func (s *step) confirmCarried() {
	e := &s.event
	for i := range s.Outbox {
		outgoing := &s.Outbox[i]
		switch {
		case !outgoing.Carried || outgoing.Status != deck.MessageSending || e.Subagent != nil || !e.At.After(outgoing.SentAt):
			continue
		case e.Source.Direct() && (e.Kind == deck.KindToolStart || e.Kind == deck.KindReply):
			s.settleMessage(outgoing, deck.MessageDelivered, "")
		case s.Phase != deck.Working:
			s.settleMessage(outgoing, deck.MessageUnconfirmed, "the turn ended with no sign of it")
		}
		s.tidyOutbox()
		return
	}
}

// confirmLate recognises a message that was given up on, when the agent takes it as a prompt after all.
func (s *step) confirmLate() {
	for i := range s.Outbox {
		outgoing := &s.Outbox[i]
		opening := strings.TrimSpace(strings.TrimSuffix(outgoing.Text, "…"))
		if outgoing.Status == deck.MessageUnconfirmed && opening != "" && s.event.At.After(outgoing.SentAt) && strings.HasPrefix(strings.TrimSpace(s.event.Text), opening) {
			s.settleMessage(outgoing, deck.MessageDelivered, "")
			return
		}
	}
}

// dropQueue settles the queued messages, and after the session's end also the one under way.
// One that is being typed may be what ended the session, as /clear does, and is left for its typist to settle.
func (s *step) dropQueue(status deck.MessageStatus, reason string) {
	for i := range s.Outbox {
		if outgoing := &s.Outbox[i]; outgoing.Status == deck.MessageQueued {
			s.settleMessage(outgoing, status, reason)
		} else if outgoing.Status == deck.MessageSending && s.Phase == deck.Ended && (!outgoing.Route.Typed() || s.event.Kind != deck.KindEnd) {
			s.settleMessage(outgoing, deck.MessageUnconfirmed, reason)
		} else if outgoing.Status == deck.MessageSending {
			outgoing.Stopped = status == deck.MessageCancelled
		}
	}
	s.tidyOutbox()
}

func (s *step) settleMessage(outgoing *Outgoing, status deck.MessageStatus, reason string) {
	outgoing.Status, outgoing.Reason = status, reason
	s.settled = append(s.settled, outgoing.Message)
}

func (s *step) tidyOutbox() {
	settled, astray := 0, 0
	for i := len(s.Outbox) - 1; i >= 0; i-- {
		outgoing := &s.Outbox[i]
		if !outgoing.Status.Settled() {
			continue
		}
		outgoing.Text = deck.Clip(outgoing.Text, deck.SummaryLimit)
		switch settled++; {
		case settled <= keptSettled:
		case outgoing.astray() && astray < deck.MaxQueuedMessages:
			astray++
		default:
			s.Outbox = slices.Delete(s.Outbox, i, i+1)
		}
	}
}

// astray reports whether a settled message has not arrived, though nobody took it back.
func (o Outgoing) astray() bool {
	return o.Status != deck.MessageDelivered && (o.Status != deck.MessageCancelled || o.Reason == deck.TurnStopped)
}
