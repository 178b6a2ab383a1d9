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

// IsAdmitted reports whether the board that last greeted deckd is the one that a driven device's scope was given to.
func IsAdmitted(device deck.Device) bool {
	return device.Hardware.Identity == device.Hardware.Admitted && (device.Kind != deck.SerialDevice || device.Hardware.Admitted != "")
}

// CheckHardwareScope refuses a scope that a driven device cannot have, or would not get.
func CheckHardwareScope(device deck.Device, scope deck.Scope) error {
	switch {
	case scope == deck.ScopeView:
		return nil
	case scope != deck.ScopeAnswer && scope != deck.ScopeAct:
		return deck.Errorf(deck.Invalid, "a device that deckd drives has scope view, answer or act, not %q", deck.Line(string(scope), deck.NameLimit))
	case device.Kind == deck.EinkDevice: // Its token would answer anything, by none of a device's rules.
		return deck.Errorf(deck.Invalid, "a reader only views; `deckctl token create` makes a token that may do more")
	case device.Kind == deck.AndroidDevice:
		return deck.Errorf(deck.Invalid, "the cable grants nothing; `deckctl pair` lets the browser of %s in", device.Name)
	case device.Kind == deck.PixooDevice || device.Kind == deck.TimeboxDevice || device.Kind == deck.IDotMatrixDevice:
		return deck.Errorf(deck.Invalid, "a panel has no keys to answer with, and needs no admission")
	case !IsAdmitted(device):
		return deck.Errorf(deck.Conflict, "the board on %s has not been admitted; run `deckctl devices admit %s --scope %s`", device.Name, device.ID, scope)
	}
	return nil
}
