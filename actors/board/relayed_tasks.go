package board

import "deckd/actors/deck"

// RelayTasks replaces the notices of a worker's tasks, unless they are nil, and tells the stream which tasks have changed.
func (b *Board) RelayTasks(machine string, notices *[]deck.Notice, changed []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.relayedTasks == nil {
		b.relayedTasks = map[string][]deck.Notice{}
	}
	if notices != nil {
		b.relayedTasks[machine] = *notices
	}
	for _, id := range changed { // Not mirrored: each replica hears of them itself.
		b.log.add(encode(deck.ChangedMessage{Patch: deck.Patch{Seq: b.log.last + 1, Type: deck.ChangedPatch, ID: id}, Topic: deck.TasksTopic}))
	}
	b.wakeFollowers()
}

// RelayedTasks returns a worker's notices, which are never changed in place.
func (b *Board) RelayedTasks(machine string) []deck.Notice {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.relayedTasks[machine]
}
