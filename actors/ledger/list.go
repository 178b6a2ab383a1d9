package ledger

import (
	"context"

	"deckd/actors/deck"
)

// Head is as much of a conversation as it takes to sort and filter it.
type Head struct {
	ID, Agent, Project string
	UpdatedAt          int64 // Unix milliseconds
	Entries            int
}

// Heads lists the conversations that are indexed so far, in no order.
func (l *Ledger) Heads(ctx context.Context) ([]Head, error) { return l.Store.Heads(ctx) }

// Describe returns those of the conversations that are indexed so far, in no order.
func (l *Ledger) Describe(ctx context.Context, ids ...string) (found []deck.Conversation, err error) {
	stored, err := l.Store.Conversations(ctx, conversationKeys(ids))
	for i := range stored {
		found = append(found, stored[i].view())
	}
	return found, err
}

func conversationKeys(ids []string) []Key {
	keys := make([]Key, len(ids))
	for i, id := range ids {
		keys[i] = conversationKey(id)
	}
	return keys
}

// AwaitText returns once all that the agents have written is indexed.
func (l *Ledger) AwaitText(ctx context.Context) error { return l.catchUp(ctx, l.text) }

// Scanning reports whether the first reading of this run is yet to end.
func (l *Ledger) Scanning() bool {
	select {
	case <-l.text.swept:
		return false
	default:
		return true
	}
}
