package server

import (
	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/episode/scorecard"
	"deckd/api/ops"
)

func (r *run) routeScorecard() {
	caughtUp := func(c *call, scope ops.EpisodeScope) (episode.Filter, error) {
		filter, err := r.Episodes.Scope(episode.Scope(scope))
		if err != nil {
			return filter, err
		}
		return filter, r.Episodes.CatchUp(c.ctx)
	}
	handle(r, ops.GetScorecard, func(c *call, in ops.ScorecardQuery) (deck.Scorecard, error) {
		by, err := scorecard.ParseGrouping(in.By)
		if err != nil {
			return deck.Scorecard{}, err
		}
		filter, err := caughtUp(c, in.EpisodeScope)
		if err != nil {
			return deck.Scorecard{}, err
		}
		return scorecard.Of(c.ctx, r.Fleet, filter, by)
	})
	handle(r, ops.Recommend, func(c *call, in ops.EpisodeScope) (deck.Recommendation, error) {
		filter, err := caughtUp(c, in)
		if err != nil {
			return deck.Recommendation{}, err
		}
		return scorecard.Recommend(c.ctx, r.Fleet, filter, nil)
	})
}
