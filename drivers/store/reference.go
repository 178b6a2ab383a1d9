package store

import (
	"context"

	"deckd/actors/deck"
)

// ReferenceVerdicts implements reference.Store.
func (s *Store) ReferenceVerdicts(ctx context.Context, episode string) ([]deck.ReferenceVerdict, error) {
	query, args := `SELECT data FROM reference_verdicts WHERE machine = ?`, []any{s.machine}
	if episode != "" {
		query, args = query+` AND episode = ?`, append(args, episode)
	}
	return collect(ctx, s.reader, scanDocument[deck.ReferenceVerdict], query, args...)
}

// PutReferenceVerdict implements reference.Store.
func (s *Store) PutReferenceVerdict(ctx context.Context, verdict deck.ReferenceVerdict) error {
	data, err := encode(verdict)
	if err != nil {
		return err
	}
	return s.commit(ctx, []write{{
		query: `INSERT INTO reference_verdicts (machine, episode, series, data) VALUES (?, ?, ?, ?) ON CONFLICT (machine, episode, series) DO UPDATE SET data = excluded.data`,
		args:  []any{s.machine, verdict.Episode, deck.Digest(verdict.Judge, verdict.Sample), data},
	}})
}
