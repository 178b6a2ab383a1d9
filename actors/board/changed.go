package board

import "deckd/actors/deck"

// Changed tells the stream's clients that something which they fetch has changed. session may be empty.
func (b *Board) Changed(topic deck.Topic, session string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.log.add(encode(deck.ChangedMessage{Patch: deck.Patch{Seq: b.log.last + 1, Type: deck.ChangedPatch, ID: session}, Topic: topic}))
	if b.wakeFollowers(); b.mirror.Changed != nil {
		b.mirror.Changed(topic, session)
	}
}
