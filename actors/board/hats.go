package board

import "deckd/actors/deck"

// SetHat dresses a project's sessions, those to come too.
func (b *Board) SetHat(hat deck.ProjectHat) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.hats[hat.Project] = hat.Hat; hat.Hat == "" {
		delete(b.hats, hat.Project)
	}
	for id, before := range b.sessions {
		if before.Project == hat.Project && before.Hat != hat.Hat {
			after := *before
			after.Hat, b.sessions[id] = hat.Hat, &after
			b.log.add(sessionPatch(b.log.last+1, before, &after))
		}
	}
	b.wakeFollowers()
}
