package wire

import "deckd/actors/deck"

// MaxNotices bounds a worker's tasks in its hub's inbox. The oldest go first, and the others follow as those are seen.
const MaxNotices = 500

// Tasks is what has changed of a worker's shared tasks.
type Tasks struct {
	// Changed has their ids. An empty one means that any may have.
	Changed []string `json:"changed,omitempty"`
	// Notices, unless nil, are those of all that need a person.
	Notices *[]deck.Notice `json:"notices,omitempty"`
}
