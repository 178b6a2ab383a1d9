package deck

import (
	"strings"
	"time"
	"unicode"
)

// Limits on what a person can send.
const (
	MaxMessageBytes   = 64 << 10
	MaxQueuedMessages = 100
)

// TurnStopped is the reason of the messages that a stop takes out of the queue.
const TurnStopped = "the turn was stopped"

// StoppedSending is the reason of a message that was under way when deckd ended.
const StoppedSending = "deckd stopped while sending it"

// MessageStatus is where a message stands.
type MessageStatus string

// A message is queued, then being sent, and then has one of the other statuses for good.
const (
	MessageQueued      MessageStatus = "queued"
	MessageSending     MessageStatus = "sending"
	MessageDelivered   MessageStatus = "delivered"
	MessageUnconfirmed MessageStatus = "unconfirmed" // it may have arrived, so it is not sent again
	MessageFailed      MessageStatus = "failed"
	MessageCancelled   MessageStatus = "cancelled"
)

// Values lists every status.
func (MessageStatus) Values() []MessageStatus {
	return []MessageStatus{MessageQueued, MessageSending, MessageDelivered, MessageUnconfirmed, MessageFailed, MessageCancelled}
}

// Settled reports whether the status is final.
func (s MessageStatus) Settled() bool { return s != MessageQueued && s != MessageSending }

// Message is text that a person sends to a session.
type Message struct {
	ID     string        `json:"id"`
	Text   string        `json:"text,omitempty" doc:"Clipped once the message is settled; the timeline keeps it whole."`
	Images []string      `json:"images,omitempty" doc:"The paths of those that go with it, to a chat."`
	Steer  bool          `json:"steer,omitempty" doc:"It goes into the running turn instead of waiting for its end."`
	Status MessageStatus `json:"status"`
	Route  Route         `json:"route,omitzero"`
	Reason string        `json:"reason,omitempty" doc:"What it waits for, or why it was not delivered."`
	By     string        `json:"by,omitempty"`
	At     time.Time     `json:"at,omitzero"`
	SendAt time.Time     `json:"send_at,omitzero" doc:"Only on the message by which deckd continues a turn after a usage limit: when it goes."`
}

// Route is a way by which a message reaches an agent.
type Route struct {
	Name string `json:"name"`
	Note string `json:"note,omitempty" doc:"How the agent takes it, where that is not as a typed prompt."`
}

// Check says why a message cannot be sent, if it cannot.
func (m *Message) Check() error {
	switch {
	case len(m.Images) > MaxImages:
		return Errorf(TooLarge, "a message takes at most %d images", MaxImages)
	case len(m.Images) > 0 && strings.TrimSpace(m.Text) == "":
		return nil
	}
	return CheckText(m.Text)
}

// Command splits a text that opens with a slash. Only the agent can tell whether that is a command or a path.
func (m *Message) Command() (name, arguments string) {
	rest, slashed := strings.CutPrefix(strings.TrimSpace(m.Text), "/")
	if !slashed {
		return "", ""
	}
	end := strings.IndexFunc(rest+" ", unicode.IsSpace)
	return rest[:end], strings.TrimSpace(rest[end:])
}

// CheckText says why text cannot be sent, if it cannot.
func CheckText(text string) error {
	if strings.TrimSpace(text) == "" {
		return Errorf(Invalid, "the message is empty")
	}
	if len(text) > MaxMessageBytes {
		return Errorf(TooLarge, "the message is over %d KiB; put it in a file and name that", MaxMessageBytes>>10)
	}
	return nil
}
