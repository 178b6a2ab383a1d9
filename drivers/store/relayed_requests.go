package store

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/hub"
)

// noteRequests records whose each request is, and how it has ended. An id stays with the machine that named it first.
func noteRequests(d hub.Delivery, add func(query string, args ...any)) error {
	for _, view := range d.Sessions {
		for _, request := range slices.Concat(view.Open, view.Closed) {
			request.Session = view.ID
			data, err := encode(request.Brief())
			if err != nil {
				return err
			}
			add(`INSERT INTO relayed_requests (id, machine, body_at, data) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET body_at = excluded.body_at, data = excluded.data
				WHERE relayed_requests.machine = excluded.machine AND relayed_requests.data <> excluded.data`, request.ID, d.Machine, min(max(request.OpenedAt.UnixMilli(), 1), time.Now().UnixMilli()), data)
		}
	}
	return nil
}

// RelayedRequest implements hub.Store.
func (s *Store) RelayedRequest(ctx context.Context, id string) (machine string, request deck.Request, err error) {
	err = s.reader.row(ctx, `SELECT machine, data FROM relayed_requests WHERE id = ?`, []any{plain(id)}, &machine, document{&request})
	return machine, request, missing(err, "request", id)
}
