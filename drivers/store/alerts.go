package store

import (
	"context"

	"deckd/actors/alert"
)

// Alerts returns this machine's channels and settings for alerts.
func (s *Store) Alerts(ctx context.Context) (alert.Record, error) {
	return machineDocument[alert.Record](ctx, s, "alerts")
}

// SetAlerts replaces them.
func (s *Store) SetAlerts(ctx context.Context, record alert.Record) error {
	return s.setMachineDocument(ctx, "alerts", record)
}
