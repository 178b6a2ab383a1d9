package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
)

const (
	upsertEpisode = `INSERT INTO episodes (id, machine, session, ended_at, agent, model, category, project, project_name, task, band,
		score, cost, seconds, gradeable, judged, labelled, judge_from, following, body_at, data, reading)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at, model = excluded.model, category = excluded.category,
		project = excluded.project, project_name = excluded.project_name, task = excluded.task, band = excluded.band,
		score = excluded.score, cost = excluded.cost, seconds = excluded.seconds, gradeable = excluded.gradeable, judged = excluded.judged,
		labelled = excluded.labelled, judge_from = excluded.judge_from, following = excluded.following, body_at = excluded.body_at,
		data = excluded.data, reading = CASE WHEN excluded.following > 0 THEN COALESCE(excluded.reading, episodes.reading) END`
	upsertEpisodeBookmark = `INSERT INTO episode_bookmarks (machine, session, data) VALUES (?, ?, ?)
		ON CONFLICT (machine, session) DO UPDATE SET data = excluded.data`
	startsDuty = `kind IN ('worker.started', 'reviewer.started', 'orchestrator.started')`
)

// SaveEpisodes implements episode.Store.
func (s *Store) SaveEpisodes(ctx context.Context, change episode.Change) error {
	var writes []write
	add := func(query string, args ...any) { writes = append(writes, write{query: query, args: args}) }
	for _, id := range change.Gone {
		add(`DELETE FROM episodes WHERE id = ?`, id)
	}
	for _, r := range change.Records {
		data, err := encode(r)
		if err != nil {
			return err
		}
		closed := r.Boundary != deck.StillOpen
		add(upsertEpisode, r.ID, s.machine, plain(r.Session), r.EndedAt.UnixMilli(), r.Agent, plain(r.Model), string(r.Category),
			plain(r.Project), plain(deck.FolderName(r.Project)), r.Task, string(r.Band), r.Score, r.CostUSD, r.Seconds,
			flag(r.Gradeable()), flag(closed && r.JudgeScore != nil), flag(closed && r.Label != deck.NoLabel),
			sql.NullInt64{Int64: max(r.ParkedUntil.UnixMilli(), 0), Valid: r.AwaitsJudge()}, int64(r.Following),
			sql.NullInt64{Int64: r.StartedAt.UnixMilli(), Valid: r.Sparse && !r.Expired},
			data, sql.NullString{String: string(r.Reading), Valid: r.Reading != nil && r.Following != episode.Settled})
	}
	for session, bookmark := range change.Bookmarks {
		add(upsertEpisodeBookmark, s.machine, plain(session), asJSON{bookmark})
	}
	if len(writes) == 0 {
		return nil
	}
	return s.commit(ctx, writes)
}

func episodeConditions(filter episode.Filter) conditions {
	where := conditions{text: "1 = 1"}
	for _, choice := range [][2]string{
		{"agent", filter.Agent}, {"model", filter.Model}, {"category", string(filter.Category)},
		{"id", filter.ID}, {"session", filter.Session}, {"task", filter.Task}, {"band", string(filter.Band)},
	} {
		where.and(choice[0]+" = ?", plain(choice[1]))
	}
	where.and("? IN (project, project_name)", plain(filter.Project))
	if !filter.Since.IsZero() {
		where.and("ended_at >= ?", filter.Since.UnixMilli())
	}
	if !filter.Until.IsZero() {
		where.and("ended_at < ?", filter.Until.UnixMilli())
	}
	where.and("(ended_at, id) < (SELECT ended_at, id FROM episodes WHERE id = ?)", plain(filter.Before))
	switch filter.Only {
	case episode.Backlog:
		where.and("judge_from <= ?", time.Now().UnixMilli())
	case episode.Parked:
		where.and("judge_from > ?", time.Now().UnixMilli())
	case episode.Judged:
		where.text += " AND judged = 1"
	case episode.Labelled:
		where.text += " AND labelled = 1"
	case episode.Any:
	}
	return where
}

// Episodes implements episode.Store.
func (s *Store) Episodes(ctx context.Context, filter episode.Filter, use func(*episode.Record)) error {
	where := episodeConditions(filter)
	query := `SELECT data FROM episodes WHERE ` + where.text + ` ORDER BY ended_at DESC, id DESC`
	if filter.Limit > 0 {
		query, where.args = query+` LIMIT ?`, append(where.args, filter.Limit)
	}
	var r episode.Record
	var into any = listed{&r}
	if filter.Session != "" { // Those are merged, and stored again.
		into = document{&r}
	}
	return each(s.unwatched(ctx), s.reader, query, where.args, []any{into}, func() bool {
		use(new(r))
		r = episode.Record{}
		return true
	})
}

// CountEpisodes implements episode.Store.
func (s *Store) CountEpisodes(ctx context.Context, filter episode.Filter) (count int, err error) {
	where := episodeConditions(filter)
	err = s.reader.row(ctx, `SELECT COUNT(*) FROM episodes WHERE `+where.text, where.args, &count)
	return count, err
}

// EpisodeMarks implements episode.Store.
func (s *Store) EpisodeMarks(ctx context.Context, filter episode.Filter, use func(episode.Mark)) error {
	return s.marks(ctx, "episodes", filter, use)
}

func (s *Store) marks(ctx context.Context, table string, filter episode.Filter, use func(episode.Mark)) error {
	where := episodeConditions(filter)
	var m episode.Mark
	columns, into := "agent, model, category, score, cost, seconds", []any{&m.Agent, &m.Model, (*string)(&m.Category), &m.Score, &m.CostUSD, &m.Seconds}
	if table != "episodes" {
		columns, into = columns+", machine", append(into, &m.Machine)
	}
	return each(s.unwatched(ctx), s.reader, `SELECT `+columns+` FROM `+table+` WHERE gradeable = 1 AND `+where.text, where.args, into, func() bool {
		use(m)
		return true
	})
}

// Episode implements episode.Store.
func (s *Store) Episode(ctx context.Context, id string) (r episode.Record, err error) {
	err = s.reader.row(s.unwatched(ctx), `SELECT data FROM episodes WHERE id = ?`, []any{plain(id)}, document{&r})
	return r, missing(err, "episode", id)
}

// EpisodeNames implements episode.Store.
func (s *Store) EpisodeNames(ctx context.Context, prefix string, limit int) (episodes, sessions []string, err error) {
	return s.episodeNames(ctx, "episodes", prefix, limit)
}

func (s *Store) episodeNames(ctx context.Context, table, prefix string, limit int) (episodes, sessions []string, err error) {
	if prefix == "" {
		return nil, nil, nil
	}
	starting := func(column string) ([]string, error) {
		return collect(ctx, s.reader, scanValue[string], `SELECT DISTINCT `+column+` FROM `+table+` WHERE `+column+` BETWEEN ? AND ? ORDER BY `+column+` LIMIT ?`,
			plain(prefix), plain(prefix)+"\U0010ffff", limit)
	}
	if episodes, err = starting("id"); err == nil {
		sessions, err = starting("session")
	}
	return episodes, sessions, err
}

// FollowedProjects implements episode.Store.
func (s *Store) FollowedProjects(ctx context.Context) ([]string, error) {
	return collect(ctx, s.reader, scanValue[string], `SELECT DISTINCT project FROM episodes WHERE following > 0`)
}

// FollowedEpisodes implements episode.Store.
func (s *Store) FollowedEpisodes(ctx context.Context, project string, least episode.Following) ([]string, error) {
	return collect(ctx, s.reader, scanValue[string], `SELECT id FROM episodes WHERE following > 0 AND project = ? AND following >= ? ORDER BY ended_at`,
		plain(project), int64(least))
}

// EpisodeReading implements episode.Store.
func (s *Store) EpisodeReading(ctx context.Context, id string) (reading []byte, err error) {
	err = s.reader.row(s.unwatched(ctx), `SELECT reading FROM episodes WHERE id = ?`, []any{id}, &reading)
	return reading, err
}

// EpisodeBookmarks implements episode.Store.
func (s *Store) EpisodeBookmarks(ctx context.Context) (map[string]episode.Bookmark, error) {
	var session string
	var bookmark episode.Bookmark
	bookmarks := map[string]episode.Bookmark{}
	return bookmarks, each(ctx, s.reader, `SELECT session, data FROM episode_bookmarks WHERE machine = ?`, []any{s.machine}, []any{&session, document{&bookmark}}, func() bool {
		bookmarks[session], bookmark = bookmark, episode.Bookmark{}
		return true
	})
}

// EpisodeBookmark implements episode.Store.
func (s *Store) EpisodeBookmark(ctx context.Context, session string) (bookmark episode.Bookmark, err error) {
	err = s.reader.row(s.unwatched(ctx), `SELECT data FROM episode_bookmarks WHERE machine = ? AND session = ?`, []any{s.machine, plain(session)}, document{&bookmark})
	return bookmark, unlessAbsent(err)
}

// SessionStamps implements episode.Store.
func (s *Store) SessionStamps(ctx context.Context) (map[string]episode.Stamp, error) {
	var session string
	var stamp episode.Stamp
	stamps := map[string]episode.Stamp{}
	return stamps, each(ctx, s.reader, `
		SELECT id, COALESCE(ended_at, ?), COALESCE((
			SELECT MAX(id) FROM task_events WHERE task IN (SELECT task FROM task_events WHERE session = sessions.id AND task <> 0)
		), '') FROM sessions WHERE machine = ?`, []any{int64(episode.StillLive), s.machine}, []any{&session, &stamp.EndedAt, &stamp.TaskEvent}, func() bool {
		stamps[session] = stamp
		return true
	})
}

// DutyEvent implements episode.Store.
func (s *Store) DutyEvent(ctx context.Context, session string) (event deck.TaskEvent, err error) {
	err = s.reader.row(ctx, `SELECT data FROM task_events WHERE session = ? AND `+startsDuty+` ORDER BY task LIMIT 1`, []any{plain(session)}, document{&event})
	return event, unlessAbsent(err)
}

func unlessAbsent(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
