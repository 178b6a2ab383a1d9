package board

import "deckd/actors/deck"

// Mirror is told of each change of this machine, in order. Neither function may block or use the board.
type Mirror struct {
	Updated func(session *deck.SessionDetail, changed []deck.Request)
	Changed func(topic deck.Topic, id string)
}

// SetMirror comes before the first change.
func (b *Board) SetMirror(mirror Mirror) { b.mirror = mirror }

// Inspect shows a relayed machine's sessions, or this one's own, by the ids that they have there. None changes meanwhile.
func (b *Board) Inspect(machine string, own bool, look func(map[string]*deck.SessionDetail)) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	sessions := b.sessions
	if !own {
		sessions = map[string]*deck.SessionDetail{}
		for id, g := range b.relayed.byMachine[machine] {
			sessions[id] = g.shown
		}
	}
	look(sessions)
}
