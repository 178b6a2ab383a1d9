package deck

import (
	"cmp"
	"strings"
	"time"
)

// Limits on pins.
const (
	MaxPin      = 9999
	PinLifetime = 30 * 24 * time.Hour // after its session was last seen
)

// The reasons with which a session ends for another to take its seat. WentOn is followed by that one's name.
const (
	Cleared = "cleared"
	WentOn  = "went on as "
	MovedOn = "the terminal moved on to another session"
)

// CompareSessions is the order of the board on every surface.
func CompareSessions(a, b *Session) int {
	return cmp.Or(cmp.Compare(a.Pin, b.Pin), a.Seated().Compare(b.Seated()), strings.Compare(a.ID, b.ID))
}

// Seated returns when the session's seat was first taken.
func (s *Session) Seated() time.Time {
	if s.SeatedAt.IsZero() {
		return s.StartedAt
	}
	return s.SeatedAt
}

// ProjectHat is the hat that a project's critters wear.
type ProjectHat struct {
	Project string `json:"project" doc:"As its sessions name it."`
	Hat     string `json:"hat" doc:"Empty for the one that the project's name picks."`
}

// Hats are the hats that there are, and those that people have chosen.
type Hats struct {
	Names  []string     `json:"names"`
	Chosen []ProjectHat `json:"chosen"`
}
