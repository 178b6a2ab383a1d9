package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// bodyTime dates a worker's event. One from a clock that runs ahead, or with no time, is as old as its arrival.
func bodyTime(data json.RawMessage, now time.Time) int64 {
	var event struct {
		At time.Time `json:"at"`
	}
	if json.Unmarshal(data, &event) != nil || event.At.IsZero() || event.At.After(now) {
		return now.UnixMilli()
	}
	return max(event.At.UnixMilli(), 1)
}

// relayedEvent keeps what it can read, since an event that it cannot must not stop all expiry.
type relayedEvent struct{ deck.Event }

func (e *relayedEvent) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &e.Event)
	return nil
}

// expireRelayed is Expire for what workers have sent.
func (s *Store) expireRelayed(ctx context.Context, pruning *deck.Pruning) error {
	err := expireDocuments(ctx, s, pruning, new(int64), "relayed_events", "data", func(e *relayedEvent) {
		if e.Expire() {
			pruning.Events++
		}
	})
	if err == nil {
		err = expireDocuments(ctx, s, pruning, &pruning.Requests, "relayed_requests", "data", func(r *deck.Request) { r.Expire() })
	}
	if err == nil {
		err = s.expireRelayedSessions(ctx, pruning)
	}
	if err != nil || !pruning.Applied {
		return err
	}
	// A worker asks again only within minutes, or after its own restart.
	forgotten := min(pruning.Before.UnixMicro(), time.Now().AddDate(0, 0, -1).UnixMicro())
	return s.step(ctx, write{query: `DELETE FROM relayed_alerts WHERE settled = 1 AND at < ?`, args: []any{forgotten}})
}

// expireRelayedSessions handles the one body that a view has: the requests that were open when its machine last spoke of it.
func (s *Store) expireRelayedSessions(ctx context.Context, pruning *deck.Pruning) error {
	rows, err := collect(ctx, s.reader, func(rows *sql.Rows) (r [3]string, err error) {
		err = rows.Scan(&r[0], &r[1], &r[2])
		return r, err
	}, `SELECT machine, id, data FROM relayed_sessions WHERE ended_at < ? AND data LIKE '%"open":[%'`, pruning.Before.UnixMilli())
	for i := 0; err == nil && i < len(rows); i++ {
		machine, id, whole := rows[i][0], rows[i][1], rows[i][2]
		var view wire.View
		if err := json.Unmarshal([]byte(whole), &view); err != nil {
			return err
		}
		view.Open = nil
		pruning.Sessions++
		var data string
		if data, err = shorten(whole, view, pruning); err == nil && pruning.Applied {
			err = s.step(ctx, write{query: `UPDATE relayed_sessions SET data = ? WHERE machine = ? AND id = ? AND data = ?`, args: []any{data, machine, id, whole}})
		}
	}
	return err
}
