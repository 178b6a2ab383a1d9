// Package scene is what every desk device shows, and which presses it may offer.
package scene

import (
	"cmp"
	"slices"

	"deckd/actors/deck"
)

// Mood is a session's state as one colour. A greater one matters more.
type Mood int

// The moods.
const (
	Resting Mood = iota
	Busy
	Finished
	Failed
	Needy
)

// Word says the mood on a small screen.
func (m Mood) Word() string { return [...]string{"idle", "working", "done", "error", "needs you"}[m] }

// Tile is one session.
type Tile struct {
	deck.Session
	Slot int    // its position on the board, from 0
	Name string // its title, or else its project
	Mood Mood
	Ask  *Ask // its oldest request, if it has one
}

// Scene is the board at one moment. Devices share it, so nobody changes it.
type Scene struct {
	Tiles []Tile
	Asks  []*Ask // oldest first
	// Sample marks the scene of `devices test`.
	Sample bool
}

// Of takes sessions in the board's order, and their open requests with details, oldest first.
func Of(sessions []deck.Session, requests []deck.Request) *Scene {
	s := &Scene{Tiles: make([]Tile, len(sessions))}
	oldest := map[string]*Ask{}
	for _, request := range requests {
		ask := askOf(request)
		s.Asks, oldest[request.Session] = append(s.Asks, ask), cmp.Or(oldest[request.Session], ask)
	}
	for i, session := range sessions {
		s.Tiles[i] = Tile{Session: session, Slot: i, Name: cmp.Or(session.Title, session.Project, session.Agent), Mood: moodOf(session), Ask: oldest[session.ID]}
	}
	return s
}

func moodOf(s deck.Session) Mood {
	switch {
	case s.State == deck.Waiting:
		return Needy
	case s.State == deck.Errored:
		return Failed
	case s.State == deck.Working || s.State == deck.Starting:
		return Busy
	case s.Unseen:
		return Finished
	}
	return Resting
}

// Mood is the greatest of any tile.
func (s *Scene) Mood() (mood Mood) {
	for i := range s.Tiles {
		mood = max(mood, s.Tiles[i].Mood)
	}
	return mood
}

// Count says how many tiles are in a mood.
func (s *Scene) Count(mood Mood) (count int) {
	for i := range s.Tiles {
		if s.Tiles[i].Mood == mood {
			count++
		}
	}
	return count
}

// Foremost picks the tiles that matter most, for a screen with room for only so many. They keep the board's order.
func (s *Scene) Foremost(room int) []*Tile {
	tiles := make([]*Tile, len(s.Tiles))
	for i := range tiles {
		tiles[i] = &s.Tiles[i]
	}
	if len(tiles) <= room {
		return tiles
	}
	slices.SortStableFunc(tiles, func(a, b *Tile) int {
		if a.Mood == Needy && b.Mood == Needy {
			return a.Since.Compare(b.Since)
		}
		return cmp.Compare(b.Mood, a.Mood)
	})
	tiles = tiles[:max(room, 0)]
	slices.SortFunc(tiles, func(a, b *Tile) int { return cmp.Compare(a.Slot, b.Slot) })
	return tiles
}

// Tile finds a session's tile, or returns nil.
func (s *Scene) Tile(session string) *Tile {
	for i := range s.Tiles {
		if s.Tiles[i].ID == session {
			return &s.Tiles[i]
		}
	}
	return nil
}

// Ask finds an open request, or returns nil.
func (s *Scene) Ask(request string) *Ask {
	if i := slices.IndexFunc(s.Asks, func(a *Ask) bool { return a.ID == request }); i >= 0 {
		return s.Asks[i]
	}
	return nil
}

// Sample makes a scene with a session in each mood.
func Sample() *Scene {
	s := Of([]deck.Session{
		{ID: "sample-1", Agent: "claude", Project: "test", Title: "test", State: deck.Waiting, Requests: 1},
		{ID: "sample-2", Agent: "codex", Project: "works", Title: "works", State: deck.Working, Activity: deck.Editing},
		{ID: "sample-3", Agent: "opencode", Project: "done", Title: "done", State: deck.Idle, Activity: deck.Done, Unseen: true},
		{ID: "sample-4", Agent: "claude", Project: "failed", Title: "failed", State: deck.Errored},
	}, []deck.Request{{ID: "sample", Session: "sample-1", Kind: deck.PermissionRequest, Tool: "deckd", RequestDetail: deck.RequestDetail{Command: "a test"}}})
	s.Sample = true
	return s
}
