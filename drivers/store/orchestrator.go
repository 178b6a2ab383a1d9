package store

import (
	"context"

	"deckd/actors/orchestrator"
)

// Orchestrator returns this machine's record of it.
func (s *Store) Orchestrator(ctx context.Context) (orchestrator.Record, error) {
	return machineDocument[orchestrator.Record](ctx, s, "orchestrators")
}

// SetOrchestrator replaces that.
func (s *Store) SetOrchestrator(ctx context.Context, record orchestrator.Record) error {
	return s.setMachineDocument(ctx, "orchestrators", record)
}
