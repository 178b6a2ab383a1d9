package server

import (
	"cmp"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/api/ops"
)

func (r *run) routeEpisodes() {
	handle(r, ops.ListEpisodes, func(c *call, in ops.EpisodeFilter) ([]deck.Episode, error) {
		filter, err := r.episodeFilter(c, in)
		if err != nil {
			return nil, err
		}
		return r.Fleet.List(c.ctx, filter)
	})
	handle(r, ops.ExportEpisodes, func(c *call, in ops.EpisodeFilter) ([]deck.EpisodeDetail, error) {
		filter, err := r.episodeFilter(c, in)
		if err != nil {
			return nil, err
		}
		return r.Episodes.Export(c.ctx, filter)
	})
	handleCaughtUp(r, ops.GetEpisode, func(c *call, in ops.EpisodeRef) (deck.EpisodeDetail, error) { return r.Episodes.Get(c.ctx, in.ID) })
	handleCaughtUp(r, ops.LabelEpisode, func(c *call, in ops.EpisodeLabel) (deck.Episode, error) {
		labelled, err := r.Episodes.Label(c.ctx, in.ID, in.Label, in.Note)
		c.target, c.detail = cmp.Or(labelled.ID, in.ID), deck.Line(string(in.Label), deck.NameLimit)
		return labelled, err
	})
	handleCaughtUp(r, ops.TagEpisode, func(c *call, in ops.EpisodeTag) (deck.Episode, error) {
		tagged, err := r.Episodes.Tag(c.ctx, in.ID, in.Category)
		c.target, c.detail = cmp.Or(tagged.ID, in.ID), deck.Line(string(in.Category), deck.NameLimit)
		return tagged, err
	})
	handle(r, ops.Reclassify, func(c *call, _ ops.None) (out ops.Reclassified, err error) {
		out.Episodes, out.Changed, err = r.Episodes.Reclassify(c.ctx)
		return out, err
	})
	handleCaughtUp(r, ops.EvalHealth, func(c *call, in ops.EpisodeScope) (health deck.EvalHealth, err error) {
		filter, err := r.Episodes.Scope(episode.Scope(in))
		if err == nil {
			health, err = r.Episodes.Health(c.ctx, filter)
		}
		if err == nil {
			health.Judge, err = r.Judges.Status(c.ctx)
		}
		return health, err
	})
}

// handleCaughtUp adds an operation that first reads what the agents have written since the last one.
func handleCaughtUp[In, Out any](r *run, op ops.Op[In, Out], answer func(*call, In) (Out, error)) {
	handle(r, op, func(c *call, in In) (out Out, err error) {
		if err := r.Episodes.CatchUp(c.ctx); err != nil {
			return out, err
		}
		return answer(c, in)
	})
}

// episodeFilter catches up for the first page of a list alone: the later ones go on from it.
func (r *run) episodeFilter(c *call, in ops.EpisodeFilter) (filter episode.Filter, err error) {
	if in.Before == "" {
		if err := r.Episodes.CatchUp(c.ctx); err != nil {
			return filter, err
		}
	}
	if filter, err = r.Episodes.Scope(episode.Scope(in.EpisodeScope)); err != nil {
		return filter, err
	}
	filter.Task, filter.Band, filter.Before = in.Task, in.Band, in.Before
	if filter.Limit, err = pageSize(in.Limit); err == nil {
		filter.Session, err = r.Fleet.Session(c.ctx, in.Session)
	}
	return filter, err
}
