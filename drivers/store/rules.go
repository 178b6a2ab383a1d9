package store

import (
	"context"
	"database/sql"

	"deckd/actors/deck"
)

// decisionWindow is how many of the newest events Decisions looks through.
const decisionWindow = 50_000

// Rules returns every rule.
func (s *Store) Rules(ctx context.Context) ([]deck.Rule, error) {
	return collect(ctx, s.reader, scanDocument[deck.Rule], `SELECT data FROM rules ORDER BY id`)
}

// PutRule adds a rule.
func (s *Store) PutRule(ctx context.Context, rule deck.Rule) error {
	data, err := encode(rule)
	if err != nil {
		return err
	}
	return s.writer.exec(s.unwatched(ctx), `INSERT INTO rules (id, data) VALUES (?, ?)`, rule.ID, data)
}

// RemoveRule forgets a rule.
func (s *Store) RemoveRule(ctx context.Context, id string) error {
	return s.writer.exec(s.unwatched(ctx), `DELETE FROM rules WHERE id = ?`, id)
}

// Decisions passes this machine's recent requests, answers, interruptions and ends of calls, oldest first.
func (s *Store) Decisions(ctx context.Context, each func(deck.Event)) error {
	args := []any{decisionWindow, s.machine}
	for _, kind := range []deck.Kind{deck.KindRequest, deck.KindAnswer, deck.KindInterrupt, deck.KindToolEnd} {
		args = append(args, `%"kind":"`+string(kind)+`"%`)
	}
	_, err := collect(ctx, s.reader, func(rows *sql.Rows) (struct{}, error) {
		event, err := scanEvent(rows)
		each(event)
		return struct{}{}, err
	}, `SELECT n, id, session, data FROM events WHERE seq > (SELECT COALESCE(MAX(seq), 0) FROM events) - ? AND machine = ?
		AND (data LIKE ? OR data LIKE ? OR data LIKE ? OR data LIKE ?) ORDER BY seq`, args...)
	return err
}
