// Package evidence judges an episode from its record alone, with no model.
package evidence

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// Version changes with the rules. A reading of another version is to be made again.
const Version = 1

// Reading is what an episode's record shows. It is stored as JSON.
type Reading struct {
	Found []deck.Clue `json:"found,omitempty"`
}

// History is the commits of repositories.
type History interface{}

// Classify says what kind of work a story is.
func Classify(*deck.Story) deck.Category { return deck.Coding }

// Decline says why a story cannot be graded, or returns "".
func Decline(*deck.Story) string { return "" }

// Read finds a story's clues.
func Read(*deck.Story) Reading { return Reading{} }

// Follow brings the fate of the edits of one repository's episodes up to date.
func Follow(context.Context, History, string, []*Reading) error { return nil }

// Clues returns what speaks for and against the work.
func (r *Reading) Clues() []deck.Clue { return r.Found }

// Score is from 0 to 1, or nil where the record shows nothing either way.
func (r *Reading) Score() *float64 { return nil }

// Settled reports whether following the edits again is pointless.
func (r *Reading) Settled(time.Time) bool { return true }
