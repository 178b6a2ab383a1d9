package model

import "deckd/actors/deck"

// Every response writes this much, of which a part is reasoning where the format tells of that.
const (
	OutputTokens    = 50
	ReasoningTokens = 10
)

// Bill adds up what a model has served.
type Bill struct {
	deck.Tokens
	Responses int64
}

// Charge bills a response of whose context some tokens were read from the cache and some written to it.
func (m *Model) Charge(response Response, read, written int) deck.Tokens {
	used := deck.Tokens{Input: int64(response.Context - read - written), Output: OutputTokens, CacheWrite: int64(written), CacheRead: int64(read)}
	m.mu.Lock()
	defer m.mu.Unlock()
	bill := &m.turns
	if response.Chore {
		bill = &m.chores
	}
	bill.Input += used.Input
	bill.Output += used.Output
	bill.CacheWrite += used.CacheWrite
	bill.CacheRead += used.CacheRead
	bill.Responses++
	return used
}

// Billed returns the responses to conversations, and apart from them those that agents asked for themselves, such as titles.
func (m *Model) Billed() (turns, chores Bill) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turns, m.chores
}
