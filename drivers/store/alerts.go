package store

import (
	"context"

	"deckd/actors/alert"
)

// Alerts returns this machine's channels and settings for alerts.
func (s *Store) Alerts(ctx context.Context) (alert.Record, error) {
	rows, err := collect(ctx, s.reader, scanDocument[alert.Record], `SELECT data FROM alerts WHERE machine = ?`, s.machine)
	if len(rows) == 0 {
		return alert.Record{}, err
	}
	return rows[0], err
}

// SetAlerts replaces them.
func (s *Store) SetAlerts(ctx context.Context, record alert.Record) error {
	data, err := encode(record)
	if err != nil {
		return err
	}
	return s.writer.exec(s.unwatched(ctx), `INSERT INTO alerts (machine, data) VALUES (?, ?) ON CONFLICT (machine) DO UPDATE SET data = excluded.data`, s.machine, data)
}
