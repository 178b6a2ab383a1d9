package episode

import (
	"time"

	"deckd/actors/deck"
)

// Only narrows a Filter by how far an episode has been judged.
type Only int

// The choices. All but Any leave out open episodes.
const (
	Any      Only = iota
	Backlog       // gradeable, not parked now, and with no judgment that counts
	Parked        // the same, but parked now
	Judged        // with a judgment that counts
	Labelled      // by a person
)

// Filter chooses episodes. A zero field chooses all.
type Filter struct {
	Agent, Model string
	Category     deck.Category
	Project      string    // a path, or a repository's name
	Since, Until time.Time // of an episode's end; the second is left out
	Session      string    // an id, or a prefix of one
	Task         string
	Band         deck.Band
	Only         Only
	// Before and Limit cut a page: only those that follow the episode with this id, and at most so many.
	Before string
	Limit  int
}

// Scope is a filter as a person wrote it. ops.EpisodeScope converts to it.
type Scope struct {
	Agent    string
	Model    string
	Category deck.Category
	Project  string
	Since    string
}

// Mark is what a scorecard needs of a closed episode.
type Mark struct {
	Agent, Model   string
	Category       deck.Category
	Score, CostUSD *float64
	Seconds        float64
}
