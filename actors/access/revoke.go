package access

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// family is a device with every way in that it opened. Those end with it, or a thief would only have to open one.
type family struct {
	member
	admitted []member // by it, by those, and so on
	password Password // zero unless one of them set it
}

// manage changes a device, which is named by id or name. by is checked under the lock,
// or a call that waited there behind its caller's narrowing could undo that.
func (g *Gate) manage(by Grant, name string, change func(family) (deck.DeviceChange, error)) (deck.DeviceChange, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	found, err := g.find(name)
	if err = cmp.Or(by.Err(), g.withHeirs(err, name)); err != nil {
		return deck.DeviceChange{}, err
	}
	children := map[string][]member{}
	for _, m := range g.members() {
		children[m.Sponsor] = append(children[m.Sponsor], m)
	}
	all := []member{found}
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i].ID]...)
	}
	f := family{member: found, admitted: all[1:]}
	if password, _ := g.currentPassword(); slices.ContainsFunc(all, func(m member) bool { return m.ID == password.Sponsor }) {
		f.password = password
	}
	changed, err := change(f)
	if err != nil {
		return deck.DeviceChange{}, err
	}
	return changed, nil
}

// withHeirs adds to a failed search what a device of that name left behind, as one that signs itself out does.
func (g *Gate) withHeirs(notFound error, name string) error {
	var heirs []string
	for _, device := range g.Devices() {
		if strings.EqualFold(device.AdmittedBy, name) {
			heirs = append(heirs, device.Name)
		}
	}
	if notFound == nil || heirs == nil {
		return notFound
	}
	return deck.Errorf(deck.NotFound, "%v, but it admitted %s", notFound, deck.Line(strings.Join(heirs, ", "), deck.SummaryLimit))
}

// OnRevoke has tell called for each device that is removed from now on.
func (g *Gate) OnRevoke(tell func(deck.Device)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.onRevoke = append(g.onRevoke, tell)
}

func (g *Gate) tellRevoked(devices ...deck.Device) {
	g.mu.Lock()
	listeners := g.onRevoke
	g.mu.Unlock()
	for _, tell := range listeners {
		for _, device := range devices {
			tell(device)
		}
	}
}

// disband stores a change to a family's head, and with it removes the rest.
func (g *Gate) disband(ctx context.Context, f family, put map[string]deck.Device, remove ...string) (deck.DeviceChange, error) {
	changed := deck.DeviceChange{Device: f.Device, Password: f.password.Set}
	for _, m := range f.admitted {
		changed.Also, remove = append(changed.Also, m.Device), append(remove, m.ID)
	}
	if f.password.Set {
		if err := g.storePassword(ctx, Password{}); err != nil {
			return changed, err
		}
	}
	return changed, g.change(ctx, put, remove)
}

// Revoke removes a device and the ways in that it opened. With keepAdmitted those pass to its own sponsor.
func (g *Gate) Revoke(ctx context.Context, by Grant, name string, keepAdmitted bool) (deck.DeviceChange, error) {
	revoked, err := g.manage(by, name, func(f family) (deck.DeviceChange, error) {
		if !keepAdmitted {
			return g.disband(ctx, f, nil, f.ID)
		}
		adopted := map[string]deck.Device{}
		for _, m := range f.admitted {
			if m.Sponsor == f.ID {
				m.Sponsor = f.Sponsor
				adopted[m.tokenHash] = m.Device
			}
		}
		if f.password.Sponsor == f.ID {
			f.password.Sponsor = f.Sponsor
			if err := g.storePassword(ctx, f.password); err != nil {
				return deck.DeviceChange{}, err
			}
		}
		return deck.DeviceChange{Device: f.Device}, g.change(ctx, adopted, []string{f.ID})
	})
	if err == nil {
		g.tellRevoked(append([]deck.Device{revoked.Device}, revoked.Also...)...)
	}
	return revoked, err
}

// Rotate gives a token's device a new secret. It ends the old one and, unless keepAdmitted, the ways in that it opened.
func (g *Gate) Rotate(ctx context.Context, by Grant, name string, keepAdmitted bool) (deck.Rotation, error) {
	token := newToken()
	rotated, err := g.manage(by, name, func(f family) (deck.DeviceChange, error) {
		if f.Kind != deck.TokenDevice {
			return deck.DeviceChange{}, deck.Errorf(deck.Invalid, "%s is a %s, and only a token can be rotated; revoke it and pair it again", f.Name, f.Kind)
		}
		if keepAdmitted {
			f = family{member: f.member}
		}
		return g.disband(ctx, f, map[string]deck.Device{hash(token): f.Device})
	})
	if err != nil {
		return deck.Rotation{}, err
	}
	g.tellRevoked(rotated.Also...)
	return deck.Rotation{DeviceChange: rotated, Token: token}, nil
}

// SetScope changes what a device may do. Narrowing it narrows the ways in that it opened to no more than it has.
func (g *Gate) SetScope(ctx context.Context, by Grant, name string, scope deck.Scope) (deck.DeviceChange, error) {
	return g.manage(by, name, func(f family) (deck.DeviceChange, error) {
		err := checkScope(scope)
		if f.Kind == deck.BrowserDevice {
			err = checkBrowserScope(scope)
		} else if f.Hardware != nil {
			err = CheckHardwareScope(f.Device, scope)
		}
		if err != nil {
			return deck.DeviceChange{}, err
		}
		narrowed, most := !scope.Includes(f.Scope), scope
		if !scope.Includes(deck.ScopeView) {
			most = deck.ScopeView // Ingest and relay are of no use to a browser.
		}
		exceeds := func(has deck.Scope) bool { return narrowed && has != most && has.Includes(most) }
		f.Scope = scope
		changed, put := deck.DeviceChange{Device: f.Device, Password: exceeds(f.password.Scope)}, map[string]deck.Device{f.tokenHash: f.Device}
		for _, m := range f.admitted {
			if exceeds(m.Scope) {
				m.Scope = most
				changed.Also, put[m.tokenHash] = append(changed.Also, m.Device), m.Device
			}
		}
		if f.password.Scope = most; changed.Password {
			if err := g.storePassword(ctx, f.password); err != nil {
				return changed, err
			}
		}
		return changed, g.change(ctx, put, nil)
	})
}
