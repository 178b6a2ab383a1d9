// Package episode cuts sessions into episodes, and keeps each with its evidence and verdicts.
package episode

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// Episodes is safe for concurrent use. Only CatchUp and Reweigh read anything new: a query that is to be current calls CatchUp first.
type Episodes struct{}

var errUnready = deck.Errorf(deck.Unavailable, "episodes are not read yet")

// CatchUp returns once all that the agents have written is cut, weighed and stored.
func (e *Episodes) CatchUp(context.Context) error { return errUnready }

// Scope checks a person's filter.
func (e *Episodes) Scope(Scope) (Filter, error) { return Filter{}, errUnready }

// Get returns an episode by its id, a unique prefix of that, or its session's name.
func (e *Episodes) Get(context.Context, string) (deck.EpisodeDetail, error) {
	return deck.EpisodeDetail{}, errUnready
}

// Story reads an episode's turns again. It has none once no record of them is left.
func (e *Episodes) Story(context.Context, string) (deck.Story, error) { return deck.Story{}, errUnready }

// Reweigh reads an episode's evidence anew, and follows its edits now.
func (e *Episodes) Reweigh(context.Context, string) (deck.Episode, error) {
	return deck.Episode{}, errUnready
}

// List returns episodes, the latest first.
func (e *Episodes) List(context.Context, Filter) ([]deck.Episode, error) { return nil, errUnready }

// Export is List with evidence and judgments, and without turns.
func (e *Episodes) Export(context.Context, Filter) ([]deck.EpisodeDetail, error) { return nil, errUnready }

// Count says how many episodes List would return without a limit.
func (e *Episodes) Count(context.Context, Filter) (int, error) { return 0, errUnready }

// Marks walks the closed episodes that are not declined, in no order.
func (e *Episodes) Marks(context.Context, Filter, func(Mark)) error { return errUnready }

// Judged adds a judgment to an episode, and unparks it.
func (e *Episodes) Judged(context.Context, string, deck.Judgment) error { return errUnready }

// Park keeps an episode out of the backlog until a time.
func (e *Episodes) Park(_ context.Context, _, _ string, _ time.Time) error { return errUnready }

// Observe adds an observer, which hears that episodes have closed. It must not block, and comes before the services start.
func (e *Episodes) Observe(func()) {}
