package board

import "deckd/actors/deck"

// ShownAs returns the id under which a machine's session is on the board, or "".
func (b *Board) ShownAs(origin Origin) string {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if g := b.relayed.byMachine[origin.Machine][origin.ID]; g != nil {
		return g.shown.ID
	}
	return ""
}

// OpenRelayed returns an open request of another machine.
func (b *Board) OpenRelayed(id string) (deck.Request, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if g := b.relayed.requests[id]; g != nil {
		for _, request := range g.shown.OpenRequests {
			if request.ID == id {
				return request, true
			}
		}
	}
	return deck.Request{}, false
}
