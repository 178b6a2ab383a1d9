package access

import (
	"cmp"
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

// Find finds a device by its id or name.
func (g *Gate) Find(name string) (deck.Device, error) {
	m, err := g.find(name)
	return m.Device, err
}
