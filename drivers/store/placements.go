package store

import (
	"context"
	"database/sql"
	"errors"

	"deckd/actors/dispatch"
)

// Placement implements dispatch.Store.
func (s *Store) Placement(ctx context.Context, key string) (p dispatch.Placement, err error) {
	if err = s.reader.row(ctx, `SELECT machine, repo FROM placements WHERE key = ?`, []any{key}, &p.Machine, &p.Repo); errors.Is(err, sql.ErrNoRows) {
		return p, nil
	}
	return p, err
}

// Place implements dispatch.Store.
func (s *Store) Place(ctx context.Context, key string, p dispatch.Placement) (dispatch.Placement, error) {
	err := s.writer.exec(s.unwatched(ctx), `INSERT INTO placements (key, machine, repo) VALUES (?, ?, ?) ON CONFLICT (key) DO NOTHING`, key, p.Machine, plain(p.Repo))
	if err != nil {
		return p, err
	}
	return s.Placement(ctx, key)
}
