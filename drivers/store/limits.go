package store

import (
	"context"

	"deckd/actors/deck"
)

// LimitReadings returns what this machine's agents have said of their plans.
func (s *Store) LimitReadings(ctx context.Context) ([]deck.LimitReading, error) {
	return machineDocument[[]deck.LimitReading](ctx, s, "limits")
}

// SetLimitReadings replaces that.
func (s *Store) SetLimitReadings(ctx context.Context, readings []deck.LimitReading) error {
	return s.setMachineDocument(ctx, "limits", readings)
}
