package hookfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"deckd/drivers/agent/connect"
)

// PlanRemoval adds the steps that take the hook and the relay out of this file, and of every other that has a receipt.
// After an error it has still added all that can be undone.
func (f File) PlanRemoval(plan *connect.Plan) error {
	receipts, failures := loadReceipts(f.Receipts)
	if failures != nil {
		return failures
	}
	edited := slices.Sorted(maps.Keys(receipts))
	all := edited
	if !slices.Contains(edited, f.Path) && filepath.IsAbs(f.Path) {
		all = append(all, f.Path)
	}
	for _, path := range all {
		file := f
		file.Path = path
		undo := func(context.Context) error { return file.Set(nil) }
		relayErr := file.PlanRelayRemoval(plan)
		changes, err := file.Check(nil)
		switch err = cmp.Or(err, relayErr); {
		case err != nil:
			failures = errors.Join(failures, fmt.Errorf("%w; correct that and try again", err))
		case changes:
			plan.Add("Remove deckd's hooks from "+path, undo)
		case slices.Contains(edited, path):
			plan.Add("Forget "+path+", which has none of deckd's hooks left", undo)
		}
	}
	return failures
}

// PlanRelayRemoval adds the step, if any, that gives the user their own status line back.
func (f File) PlanRelayRemoval(plan *connect.Plan) error {
	state, err := f.Inspect()
	if state.Relay == RelayAltered {
		plan.Notes = append(plan.Notes, "The statusLine command in "+f.Path+" stays, since deckd's part of it has been edited; remove that by hand.")
	}
	if state.Relay != RelayOn {
		return err
	}
	if _, err = f.CheckRelay(false); err == nil {
		plan.Add("Take deckd's relay out of the status line in "+f.Path, func(context.Context) error { return f.SetRelay(false) })
	}
	return err
}
