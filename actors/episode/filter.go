package episode

import (
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

// Only narrows a Filter by how far an episode has been judged.
type Only int

// The choices. All but Any leave out open episodes.
const (
	Any      Only = iota
	Backlog       // gradeable, not parked now, and with no judgment that counts for its category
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
	ID, Session  string    // whole ids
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
	Machine        string
	Agent, Model   string
	Category       deck.Category
	Score, CostUSD *float64
	Seconds        float64
}

// Scope checks a person's filter.
func (e *Episodes) Scope(scope Scope) (filter Filter, err error) {
	if scope.Agent != "" && !slices.Contains(e.Agents, scope.Agent) {
		return filter, deck.Errorf(deck.Invalid, "unknown agent %q; deckd knows %s", deck.Line(scope.Agent, deck.NameLimit), strings.Join(e.Agents, ", "))
	}
	if err := oneOf("category", scope.Category); err != nil {
		return filter, err
	}
	filter = Filter{Agent: scope.Agent, Model: scope.Model, Category: scope.Category, Project: scope.Project}
	filter.Since, err = ledger.Since(scope.Since)
	return filter, err
}

// oneOf checks a value, unless it is empty.
func oneOf[T interface {
	~string
	Values() []T
}](what string, value T) error {
	if value == "" || slices.Contains(value.Values(), value) {
		return nil
	}
	var known []string
	for _, v := range value.Values() {
		if v != "" {
			known = append(known, string(v))
		}
	}
	return deck.Errorf(deck.Invalid, "unknown %s %q; use one of %s", what, deck.Line(string(value), deck.NameLimit), strings.Join(known, ", "))
}
