package store

import (
	"context"

	"deckd/actors/cron"
)

// Crons implements cron.Store.
func (s *Store) Crons(ctx context.Context) ([]cron.Record, error) {
	return collect(ctx, s.reader, scanDocument[cron.Record], `SELECT data FROM crons WHERE machine = ? ORDER BY id`, s.machine)
}

// PutCron implements cron.Store.
func (s *Store) PutCron(ctx context.Context, record cron.Record) error {
	data, err := encode(record)
	if err != nil {
		return err
	}
	return s.commit(ctx, []write{{
		query: `INSERT INTO crons (machine, id, data) VALUES (?, ?, ?) ON CONFLICT (machine, id) DO UPDATE SET data = excluded.data`,
		args:  []any{s.machine, record.ID, data},
	}})
}

// RemoveCron implements cron.Store.
func (s *Store) RemoveCron(ctx context.Context, id string) error {
	return s.writer.exec(s.unwatched(ctx), `DELETE FROM crons WHERE machine = ? AND id = ?`, s.machine, id)
}
