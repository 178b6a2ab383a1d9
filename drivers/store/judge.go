package store

import (
	"context"

	"deckd/actors/judge"
)

// JudgeTally returns what this machine's model judge has used.
func (s *Store) JudgeTally(ctx context.Context) (judge.Tally, error) {
	return machineDocument[judge.Tally](ctx, s, "judge_tallies")
}

// SetJudgeTally replaces that.
func (s *Store) SetJudgeTally(ctx context.Context, tally judge.Tally) error {
	return s.setMachineDocument(ctx, "judge_tallies", tally)
}
