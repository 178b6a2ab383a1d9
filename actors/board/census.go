package board

import "deckd/actors/deck"

// Census counts what is on the board, for all machines.
type Census struct {
	Sessions map[deck.State]int
	Requests int
}

// Census counts the board.
func (b *Board) Census() Census {
	b.mu.RLock()
	defer b.mu.RUnlock()
	census := Census{Sessions: map[deck.State]int{}, Requests: len(b.requests) + len(b.relayed.requests)}
	for _, session := range b.fleet() {
		census.Sessions[session.State]++
	}
	return census
}
