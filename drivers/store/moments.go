package store

import (
	"context"
	"time"

	"deckd/actors/deck"
)

const insertMoment = `INSERT INTO moments (at, machine, session, outcome, waited) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`

// Moments implements digest.Store.
func (s *Store) Moments(ctx context.Context, since time.Time, use func(deck.Moment)) error {
	var moment deck.Moment
	var at int64
	return each(ctx, s.reader, `SELECT at, session, outcome, waited FROM moments WHERE at >= ? AND machine = ? ORDER BY at`,
		[]any{since.UnixMicro(), s.machine}, []any{&at, &moment.Session, (*string)(&moment.Outcome), (*int64)(&moment.Waited)}, func() bool {
			moment.At = time.UnixMicro(at).UTC()
			use(moment)
			return true
		})
}
