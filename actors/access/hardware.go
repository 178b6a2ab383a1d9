package access

import (
	"context"

	"deckd/actors/deck"
)

// ChangeHardware stores an edit to a driven device's hardware or scope.
func (g *Gate) ChangeHardware(ctx context.Context, by Grant, name string, edit func(*deck.Device) error) (deck.Device, error) {
	changed, err := g.manage(by, name, func(f family) (deck.DeviceChange, error) {
		if f.Hardware == nil {
			return deck.DeviceChange{}, deck.Errorf(deck.Invalid, "%s is a %s, which deckd does not drive", f.Name, f.Kind)
		}
		f.Hardware = new(*f.Hardware) // Readers hold the old one.
		if err := edit(&f.Device); err != nil {
			return deck.DeviceChange{}, err
		}
		return deck.DeviceChange{Device: f.Device}, g.change(ctx, map[string]deck.Device{f.tokenHash: f.Device}, nil)
	})
	return changed.Device, err
}
