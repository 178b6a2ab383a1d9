package access

import (
	"context"

	"deckd/actors/deck"
)

// Reload takes the devices as another replica has stored them, and ends the grants that no longer hold.
func (g *Gate) Reload(ctx context.Context) error {
	g.writing.Lock()
	defer g.writing.Unlock()
	devices, err := g.store.Devices(ctx)
	if err != nil {
		return err
	}
	stored := map[string]bool{}
	var removed []deck.Device
	g.mu.Lock()
	for tokenHash, device := range devices {
		stored[device.ID] = true
		g.put(tokenHash, device)
	}
	for id, m := range g.byID {
		if !stored[id] {
			removed = append(removed, m.Device)
			g.drop(id)
		}
	}
	listeners := g.onRevoke
	g.mu.Unlock()
	for _, device := range removed {
		for _, tell := range listeners {
			tell(device)
		}
	}
	return nil
}
