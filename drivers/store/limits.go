package store

import (
	"context"
	"slices"

	"deckd/actors/deck"
)

// LimitReadings returns what this machine's agents have said of their plans.
func (s *Store) LimitReadings(ctx context.Context) ([]deck.LimitReading, error) {
	rows, err := collect(ctx, s.reader, scanDocument[[]deck.LimitReading], `SELECT data FROM limits WHERE machine = ?`, s.machine)
	return slices.Concat(rows...), err
}

// SetLimitReadings replaces that.
func (s *Store) SetLimitReadings(ctx context.Context, readings []deck.LimitReading) error {
	data, err := encode(readings)
	if err != nil {
		return err
	}
	return s.writer.exec(ctx, `INSERT INTO limits (machine, data) VALUES (?, ?) ON CONFLICT (machine) DO UPDATE SET data = excluded.data`, s.machine, data)
}
