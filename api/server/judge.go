package server

import (
	"deckd/actors/deck"
	"deckd/actors/judge/grade"
	"deckd/api/ops"
)

func (r *run) routeJudges() {
	handle(r, ops.ListRubrics, func(*call, ops.None) ([]deck.Rubric, error) { return grade.Rubrics(), nil })
	handleCaughtUp(r, ops.JudgeEpisode, func(c *call, in ops.EpisodeRef) (deck.EpisodeDetail, error) {
		weighed, err := r.Episodes.Reweigh(c.ctx, in.ID)
		if err != nil {
			return deck.EpisodeDetail{}, err
		}
		if c.target = weighed.ID; r.Judges != nil {
			if err := r.Judges.Judge(c.ctx, weighed.ID); err != nil {
				return deck.EpisodeDetail{}, err
			}
		}
		return r.Episodes.Get(c.ctx, weighed.ID)
	})
}
