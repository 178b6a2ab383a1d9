package store

import (
	"context"
	"slices"
	"unicode/utf8"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/ledger"
	"deckd/actors/relay/wire"
)

// HeldFigures implements hub.FleetStore.
func (s *Store) HeldFigures(ctx context.Context, machine string) (wire.Held, error) {
	var key string
	var digest int64
	list := func(query string, into map[string]int64) error {
		return each(ctx, s.reader, query, []any{machine}, []any{&key, &digest}, func() bool { into[key] = digest; return true })
	}
	held := wire.Held{Usage: map[string]int64{}, Episodes: map[string]int64{}}
	if err := list(`SELECT session, digest FROM relayed_conversations WHERE machine = ?`, held.Usage); err != nil {
		return held, err
	}
	return held, list(`SELECT id, digest FROM relayed_episodes WHERE machine = ?`, held.Episodes)
}

// SaveFigures implements hub.FleetStore.
func (s *Store) SaveFigures(ctx context.Context, machine string, former []string, figures wire.Figures) error {
	var writes []write
	add := func(query string, args ...any) { writes = append(writes, write{query: query, args: args}) }
	remove := func(query, key string, replaced bool) {
		add(query, machine, key)
		for i := 0; replaced && i < len(former); i++ {
			add(query, former[i], key)
		}
	}
	line := func(text string) string { return plain(deck.Clip(text, 2*deck.NameLimit)) }
	for _, figure := range figures.Usage {
		session, u := plain(figure.Key), figure.Value
		remove(`DELETE FROM relayed_conversations WHERE machine = ? AND session = ?`, session, u != nil)
		if remove(`DELETE FROM relayed_rollups WHERE machine = ? AND session = ?`, session, u != nil); u == nil {
			continue
		}
		add(`INSERT INTO relayed_conversations (machine, session, digest, agent, project, title, agent_cost) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			machine, session, figure.Digest, line(u.Agent), plain(deck.Clip(u.Project, deck.PathLimit)), line(u.Title), int64(u.AgentCost))
		for _, sum := range u.Sums {
			add(`INSERT INTO relayed_rollups (machine, session, quarter, model, responses, unpriced, cost, input, output, cache_write, cache_read)
				VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, machine, session, sum.Quarter, line(sum.Model),
				sum.Responses, sum.Unpriced, int64(sum.Cost), sum.Input, sum.Output, sum.CacheWrite, sum.CacheRead)
		}
	}
	for _, figure := range figures.Episodes {
		e := figure.Value
		if remove(`DELETE FROM relayed_episodes WHERE machine = ? AND id = ?`, figure.Key, e != nil); e == nil {
			continue
		}
		add(`INSERT INTO relayed_episodes (machine, id, digest, session, ended_at, agent, model, category, project, project_name, task, band,
			score, cost, seconds, gradeable, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			machine, figure.Key, figure.Digest, line(e.Session), e.EndedAt.UnixMilli(), line(e.Agent), line(e.Model), line(string(e.Category)),
			plain(e.Project), plain(deck.FolderName(e.Project)), line(e.Task), line(string(e.Band)),
			e.Score, e.CostUSD, e.Seconds, flag((&episode.Record{Episode: *e}).Gradeable()), asJSON{e})
	}
	if len(writes) == 0 {
		return nil
	}
	return s.step(ctx, writes...)
}

// RelayedRollups implements ledger.RelayedStore.
func (s *Store) RelayedRollups(ctx context.Context, filter ledger.Filter, byQuarter, byConversation bool, use func(ledger.Rollup, ledger.Conversation)) error {
	var r ledger.Rollup
	var c ledger.Conversation
	from, groups, into := "relayed_rollups", "machine, model", []any{&c.Machine, &r.Model}
	if byQuarter {
		groups, into = groups+", quarter", append(into, &r.Quarter)
	}
	if byConversation {
		groups, into = groups+", session, agent, project, title, agent_cost", append(into, &c.ID, &c.Agent, &c.Project, &c.Title, (*int64)(&c.AgentCost))
	}
	if byConversation || filter.Agent+filter.Project != "" {
		from += " JOIN relayed_conversations USING (machine, session)"
	}
	where := conditions{text: "responses > 0"}
	where.and("quarter >= ?", filter.FromQuarter)
	where.and("quarter < ?", filter.ToQuarter)
	where.and("session = ?", plain(filter.Session))
	where.and("agent = ?", filter.Agent)
	where.and("project = ?", filter.Project)
	return each(ctx, s.reader, `SELECT `+groups+`, `+rollupSums+` FROM `+from+` WHERE `+where.text+` GROUP BY `+groups, where.args, append(into, sumsOf(&r)...), func() bool {
		use(r, c)
		return true
	})
}

// RelayedConversations implements ledger.RelayedStore.
func (s *Store) RelayedConversations(ctx context.Context, name string, limit int) ([]string, error) {
	name = plain(name)
	return collect(ctx, s.reader, scanValue[string], `SELECT DISTINCT session FROM relayed_conversations
		WHERE substr(session, 1, ?) = ? OR title = ? ORDER BY session LIMIT ?`, utf8.RuneCountInString(name), name, name, limit)
}

// FleetEpisodes implements episode.FleetStore.
func (s *Store) FleetEpisodes(ctx context.Context, filter episode.Filter, use func(*episode.Record)) error {
	before := plain(filter.Before)
	filter.Before = ""
	where := episodeConditions(filter)
	if before != "" {
		where.text += ` AND (ended_at, id) < (SELECT ended_at, id FROM episodes WHERE id = ? UNION ALL SELECT ended_at, id FROM relayed_episodes WHERE id = ? LIMIT 1)`
		where.args = append(where.args, before, before)
	}
	query := `SELECT ended_at, id, '', data FROM episodes WHERE ` + where.text + ` UNION ALL
		SELECT ended_at, id, machine, data FROM relayed_episodes WHERE ` + where.text + ` ORDER BY ended_at DESC, id DESC`
	args := slices.Concat(where.args, where.args)
	if filter.Limit > 0 {
		query, args = query+` LIMIT ?`, append(args, filter.Limit)
	}
	var r episode.Record
	var machine string
	return each(s.unwatched(ctx), s.reader, query, args, []any{new(int64), new(string), &machine, document{&r}}, func() bool {
		r.Machine = machine
		use(new(r))
		r = episode.Record{}
		return true
	})
}

// RelayedMarks implements episode.FleetStore.
func (s *Store) RelayedMarks(ctx context.Context, filter episode.Filter, use func(episode.Mark)) error {
	return s.marks(ctx, "relayed_episodes", filter, use)
}

// RelayedEpisodeNames implements episode.FleetStore.
func (s *Store) RelayedEpisodeNames(ctx context.Context, prefix string, limit int) (episodes, sessions []string, err error) {
	return s.episodeNames(ctx, "relayed_episodes", prefix, limit)
}
