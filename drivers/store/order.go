package store

import (
	"context"
	"database/sql"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

// PinnedSessions lists ended sessions, among them all that have a pin.
func (s *Store) PinnedSessions(ctx context.Context) ([]fold.State, error) {
	return collect(ctx, s.reader, scanDocument[fold.State],
		`SELECT state FROM sessions WHERE machine = ? AND ended_at IS NOT NULL AND state LIKE '%"pin":%'`, s.machine)
}

// Hats lists the chosen hats.
func (s *Store) Hats(ctx context.Context) ([]deck.ProjectHat, error) {
	return collect(ctx, s.reader, func(rows *sql.Rows) (hat deck.ProjectHat, err error) {
		err = rows.Scan(&hat.Project, &hat.Hat)
		return hat, err
	}, `SELECT project, hat FROM hats ORDER BY project`)
}

// SetHat stores a project's hat, or with an empty one forgets it.
func (s *Store) SetHat(ctx context.Context, hat deck.ProjectHat) error {
	if hat.Hat == "" {
		return s.writer.exec(ctx, `DELETE FROM hats WHERE project = ?`, plain(hat.Project))
	}
	return s.writer.exec(ctx, `INSERT INTO hats (project, hat) VALUES (?, ?) ON CONFLICT (project) DO UPDATE SET hat = excluded.hat`, plain(hat.Project), hat.Hat)
}
