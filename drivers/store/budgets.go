package store

import (
	"context"

	"deckd/actors/budget"
)

// Budgets returns every budget.
func (s *Store) Budgets(ctx context.Context) ([]budget.Record, error) {
	return collect(ctx, s.reader, scanDocument[budget.Record], `SELECT data FROM budgets ORDER BY id`)
}

// PutBudget adds or replaces a budget.
func (s *Store) PutBudget(ctx context.Context, record budget.Record) error {
	data, err := encode(record)
	if err != nil {
		return err
	}
	return s.writer.exec(s.unwatched(ctx), `INSERT INTO budgets (id, data) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET data = excluded.data`, record.ID, data)
}

// RemoveBudget forgets a budget.
func (s *Store) RemoveBudget(ctx context.Context, id string) error {
	return s.writer.exec(s.unwatched(ctx), `DELETE FROM budgets WHERE id = ?`, id)
}
