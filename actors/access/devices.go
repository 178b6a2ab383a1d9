package access

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// members copies every member, oldest first.
func (g *Gate) members() []member {
	g.mu.Lock()
	defer g.mu.Unlock()
	members := make([]member, 0, len(g.byID))
	for _, m := range g.byID {
		members = append(members, *m)
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return members
}

// Devices lists the devices, oldest first.
func (g *Gate) Devices() []deck.Device {
	devices := []deck.Device{}
	for _, m := range g.members() {
		m.Connected = m.streams > 0
		devices = append(devices, m.Device)
	}
	return devices
}

// Device finds a device by its id.
func (g *Gate) Device(id string) (deck.Device, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if m, ok := g.byID[id]; ok {
		return m.Device, true
	}
	return deck.Device{}, false
}

func (g *Gate) find(name string) (member, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, m := range g.byID {
		if strings.EqualFold(m.ID, name) || strings.EqualFold(m.Name, name) {
			return *m, nil
		}
	}
	return member{}, deck.Errorf(deck.NotFound, "no device has the id or name %q", deck.Line(name, deck.NameLimit))
}

// descendants lists the devices that one admitted, those that they admitted, and so on.
func (g *Gate) descendants(id string) []member {
	children := map[string][]member{}
	for _, m := range g.members() {
		children[m.Sponsor] = append(children[m.Sponsor], m)
	}
	found := children[id]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].ID]...)
	}
	return found
}

// OnRevoke has tell called for each device that is removed from now on.
func (g *Gate) OnRevoke(tell func(deck.Device)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.onRevoke = append(g.onRevoke, tell)
}

// Revoke removes a device by id or name. Those that it let in go too, or a thief would only have to admit
// a second device; with keepAdmitted they pass to its own sponsor.
func (g *Gate) Revoke(ctx context.Context, name string, keepAdmitted bool) (deck.DeviceChange, error) {
	revoked, err := g.remove(ctx, name, keepAdmitted)
	if err != nil {
		return deck.DeviceChange{}, err
	}
	g.mu.Lock()
	listeners := g.onRevoke
	g.mu.Unlock()
	for _, tell := range listeners {
		tell(revoked.Device)
		for _, device := range revoked.Also {
			tell(device)
		}
	}
	return revoked, nil
}

func (g *Gate) remove(ctx context.Context, name string, keepAdmitted bool) (deck.DeviceChange, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	found, err := g.find(name)
	if err != nil {
		return deck.DeviceChange{}, err
	}
	revoked, adopted, ids := deck.DeviceChange{Device: found.Device}, map[string]deck.Device{}, []string{found.ID}
	for _, m := range g.descendants(found.ID) {
		if !keepAdmitted {
			revoked.Also, ids = append(revoked.Also, m.Device), append(ids, m.ID)
		} else if m.Sponsor == found.ID {
			m.Sponsor = found.Sponsor
			adopted[m.tokenHash] = m.Device
		}
	}
	return revoked, g.change(ctx, adopted, ids)
}

// SetScope changes what a device may do. Narrowing it narrows those that it let in to no more than it has.
func (g *Gate) SetScope(ctx context.Context, name string, scope deck.Scope) (deck.DeviceChange, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	found, err := g.find(name)
	if err == nil && found.Kind == deck.BrowserDevice {
		err = checkBrowserScope(scope)
	}
	if err = cmp.Or(err, checkScope(scope)); err != nil {
		return deck.DeviceChange{}, err
	}
	narrowed := !scope.Includes(found.Scope)
	found.Scope = scope
	changed, put := deck.DeviceChange{Device: found.Device}, map[string]deck.Device{found.tokenHash: found.Device}
	if !scope.Includes(deck.ScopeView) {
		scope = deck.ScopeView // Ingest and relay are of no use to a browser.
	}
	for _, m := range g.descendants(found.ID) {
		if narrowed && m.Scope != scope && m.Scope.Includes(scope) {
			m.Scope = scope
			changed.Also, put[m.tokenHash] = append(changed.Also, m.Device), m.Device
		}
	}
	if err := g.change(ctx, put, nil); err != nil {
		return deck.DeviceChange{}, err
	}
	return changed, nil
}

// Rotate gives a token's device a new secret, and ends the old one.
func (g *Gate) Rotate(ctx context.Context, name string) (deck.Credential, error) {
	g.writing.Lock()
	defer g.writing.Unlock()
	found, err := g.find(name)
	if err != nil {
		return deck.Credential{}, err
	}
	if found.Kind != deck.TokenDevice {
		return deck.Credential{}, deck.Errorf(deck.Invalid, "%s is a %s, and only a token can be rotated; revoke it and pair it again", found.Name, found.Kind)
	}
	token := newToken()
	if err := g.change(ctx, map[string]deck.Device{hash(token): found.Device}, nil); err != nil {
		return deck.Credential{}, err
	}
	return deck.Credential{Device: found.Device, Token: token}, nil
}
