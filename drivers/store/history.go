package store

import "context"

// History holds what deckd has taken from the agents' own stores. It is safe for concurrent use.
type History struct{ database }

func openHistory(ctx context.Context, db database) (*History, error) {
	h := &History{db}
	if err := h.migrate(ctx, "migrations/history", "deckd_history_version"); err != nil {
		_ = h.Close() // The first error is the cause.
		return nil, err
	}
	return h, nil
}
