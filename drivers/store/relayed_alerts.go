package store

import (
	"context"
	"database/sql"
	"time"

	"deckd/actors/deck"
	"deckd/actors/hub"
)

// noteAlerts adds a delivery's alerts to a commit. One that was handed over before keeps its stage.
func noteAlerts(writes []write, d *hub.Delivery) []write {
	now := time.Now().UnixMicro()
	for i, alert := range d.Alerts {
		writes = append(writes, write{
			query: `INSERT INTO relayed_alerts (machine, id, at, shown, settled, data) VALUES (?, ?, ?, 0, 0, ?) ON CONFLICT DO NOTHING`,
			args:  []any{d.Machine, alert.ID, now + int64(i), asJSON{alert}},
		})
	}
	return writes
}

// HandedAlerts implements hub.AlertStore.
func (s *Store) HandedAlerts(ctx context.Context) ([]deck.HandedAlert, error) {
	return collect(ctx, s.reader, func(rows *sql.Rows) (alert deck.HandedAlert, err error) {
		err = rows.Scan(document{&alert}, &alert.Machine, &alert.Shown)
		return alert, err
	}, `SELECT data, machine, shown FROM relayed_alerts WHERE settled = 0 ORDER BY at`)
}

// SaveHandedAlerts implements hub.AlertStore.
func (s *Store) SaveHandedAlerts(ctx context.Context, alerts []deck.HandedAlert) error {
	var writes []write
	for _, alert := range alerts {
		writes = append(writes, write{
			query: `UPDATE relayed_alerts SET shown = ?, settled = ? WHERE machine = ? AND id = ?`,
			args:  []any{flag(alert.Shown), flag(alert.Settled), alert.Machine, alert.ID},
		})
	}
	return s.commit(ctx, writes)
}
