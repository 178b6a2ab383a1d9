package keys

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
)

const (
	// Settle is how long a key must have shown its meaning before it answers or stops.
	// A finger that was already on its way, or that taps twice, meant what was there before.
	Settle = 700 * time.Millisecond
	// The largest device has 36 keys, and an app may drive several.
	maxKeys, maxIndex = 256, 31
)

type state struct {
	look
	since time.Time // when the app got this meaning; zero until it has
}

type hold struct {
	meaning Meaning
	early   bool
}

// Pad is the keys of one plugin. Its zero has none. It is not safe for concurrent use.
type Pad struct {
	devices [][]deck.PlacedKey // each in reading order
	states  map[string]state
	held    map[string]hold
	turns   map[string]int
	scene   *scene.Scene
	// The request on show, which stays while it is open, and the session that a person picked.
	request, session string
}

// Place replaces the keys, and says how many it left out as impossible.
func (p *Pad) Place(keys []deck.PlacedKey) (dropped int) {
	seen := map[string]bool{}
	kept := slices.DeleteFunc(slices.Clone(keys[:min(len(keys), maxKeys)]), func(k deck.PlacedKey) bool {
		twice := seen[k.ID]
		seen[k.ID] = true
		return twice || min(k.Column, k.Row) < 0 || max(k.Column, k.Row) > maxIndex || k.Dial && !Turns(k.Role)
	})
	slices.SortFunc(kept, func(a, b deck.PlacedKey) int {
		return cmp.Or(cmp.Compare(a.Pad, b.Pad), cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Column, b.Column), cmp.Compare(a.ID, b.ID))
	})
	p.devices, p.states, p.held, p.turns = nil, map[string]state{}, map[string]hold{}, map[string]int{}
	for i, key := range kept {
		if i == 0 || kept[i-1].Pad != key.Pad {
			p.devices = append(p.devices, nil)
		}
		p.devices[len(p.devices)-1] = append(p.devices[len(p.devices)-1], key)
	}
	return len(keys) - len(kept)
}

// rank puts the strip below the keys.
func rank(key deck.PlacedKey) int {
	if key.Dial {
		return maxIndex + 1 + key.Row
	}
	return key.Row
}

// Turns reports whether a role may be put on a dial.
func Turns(role deck.KeyRole) bool { return role == deck.RequestKey || role == deck.UsageKey }

// Has reports whether a key of a role is placed.
func (p *Pad) Has(role deck.KeyRole) bool {
	return slices.ContainsFunc(slices.Concat(p.devices...), func(key deck.PlacedKey) bool { return key.Role == role })
}

// Show lays the keys out, and returns the faces that changed. Drawn must follow.
func (p *Pad) Show(view View) map[string]Face {
	s := view.Scene
	l := layout{View: view, ask: s.Ask(p.request), tile: s.Tile(p.session), looks: map[string]look{}}
	if l.ask == nil && len(s.Asks) > 0 {
		l.ask = s.Asks[0]
	}
	if l.ask != nil {
		p.request, l.tile = l.ask.ID, cmp.Or(l.tile, s.Tile(l.ask.Session))
	}
	if i := slices.IndexFunc(s.Tiles, stoppable); l.tile == nil && i >= 0 {
		l.tile = &s.Tiles[i]
	}
	for _, keys := range p.devices {
		l.lay(keys, p.session, p.turns)
	}
	p.scene = s
	changed := map[string]Face{}
	for id, now := range l.looks {
		before, known := p.states[id]
		if !known || before.face != now.face {
			changed[id] = now.face
		}
		if before.look != now {
			before.since = time.Time{}
		}
		p.states[id] = state{now, before.since}
	}
	return changed
}

// Drawn says that the app has what Show last returned.
func (p *Pad) Drawn(at time.Time) {
	for id, s := range p.states {
		if s.since.IsZero() {
			p.states[id] = state{s.look, at}
		}
	}
}

// Down notes what a key stands for.
func (p *Pad) Down(key string, at time.Time) {
	if s, known := p.states[key]; known {
		p.held[key] = hold{s.meaning, s.since.IsZero() || at.Sub(s.since) < Settle}
	}
}

// Up does what only changes the keys, and returns what the key meant when it went down.
func (p *Pad) Up(key string) (Meaning, error) {
	held := p.held[key]
	delete(p.held, key)
	switch m := held.meaning; {
	case m == Meaning{}:
		return m, deck.Errorf(deck.Conflict, "that key does nothing now")
	case held.early && (m.Answer.Request != "" || m.Stop != ""):
		return Meaning{}, deck.Errorf(deck.Conflict, "the key had only just changed")
	case m.choose != "":
		p.session = m.choose
		if tile := p.scene.Tile(m.choose); tile != nil && tile.Ask != nil {
			p.request = tile.Ask.ID
		}
	case m.next || m.gauge:
		p.Turn(key, 1)
	}
	return held.meaning, nil
}

// Turn moves through the open requests, or through the figures of usage.
func (p *Pad) Turn(key string, ticks int) {
	switch m := p.states[key].meaning; {
	case m.gauge:
		p.turns[key] += ticks
	case m.next && len(p.scene.Asks) > 0:
		asks := p.scene.Asks
		i := max(slices.Index(asks, p.scene.Ask(p.request)), 0) + ticks%len(asks) + len(asks)
		p.request, p.session = asks[i%len(asks)].ID, ""
	}
}

// Suggested is a way to fill five keys by three, for a preview before any is placed.
func Suggested() (keys []deck.PlacedKey) {
	for i, role := range []deck.KeyRole{
		deck.SessionKey, deck.SessionKey, deck.SessionKey, deck.SessionKey, deck.UsageKey,
		deck.RequestKey, deck.RequestKey, deck.RequestKey, deck.RequestKey, deck.StopKey,
		deck.ApproveKey, deck.DenyKey, deck.OptionKey, deck.OptionKey, deck.OptionKey,
	} {
		keys = append(keys, deck.PlacedKey{ID: strconv.Itoa(i), Role: role, Column: i % 5, Row: i / 5})
	}
	return keys
}
