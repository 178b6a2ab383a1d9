package decklink

import (
	"reflect"
	"slices"

	"deckd/actors/device/scene"
	"deckd/drivers/device/decklink/wire"
)

// attentionSpots is the size of a board's grid of the agents that need a person.
const attentionSpots = 16

// mirror is what a board has been sent.
type mirror struct {
	room
	wants   wire.Subscribe
	entries []*entry // by slot; replaced and never changed, so that others may read them
}

// entry is one session on a board.
type entry struct {
	tile *scene.Tile
	full *wire.Agent // before it was made to fit, and without its prompt
	sent *wire.Agent
	// whole means that the prompt went out uncut.
	whole bool
}

func (m *mirror) forget() { m.entries = nil }

// update returns the frames that bring the board up to a scene.
func (m *mirror) update(now *scene.Scene) [][]byte {
	tiles := now.Tiles[min(uint64(m.wants.FirstSlot), uint64(len(now.Tiles))):]
	if limit := uint64(m.wants.SlotCount); limit != 0 && limit < uint64(len(tiles)) {
		tiles = tiles[:limit]
	}
	gone := make(map[string]*entry, len(m.entries))
	for _, e := range m.entries {
		gone[e.tile.ID] = e
	}
	spots := slices.DeleteFunc(now.Foremost(attentionSpots), func(t *scene.Tile) bool { return t.Mood < scene.Finished })
	var removed, changed [][]byte
	entries := make([]*entry, len(tiles))
	for i := range tiles {
		tile := &tiles[i]
		before, e := gone[tile.ID], &entry{tile: tile, full: agentOf(tile, m.wants.Fields, slices.Index(spots, tile)+1)}
		delete(gone, tile.ID)
		if entries[i] = e; before != nil && reflect.DeepEqual(before.full, e.full) && reflect.DeepEqual(before.tile.Ask, tile.Ask) {
			e.sent, e.whole = before.sent, before.whole
			continue
		}
		if data := m.fit(e, m.wants.Fields&wire.PromptFields != 0); before == nil || !reflect.DeepEqual(before.sent, e.sent) {
			changed = append(changed, data)
		}
	}
	for _, e := range m.entries {
		if gone[e.tile.ID] != nil {
			removed = append(removed, m.encode(&wire.Frame{AgentRemoved: &wire.AgentRemoved{ID: e.sent.ID}}))
		}
	}
	m.entries = entries
	return append(removed, changed...) // A full board needs the room first.
}
