// Package evidence judges an episode from its record alone, with no model.
// It runs nothing, and only Follow looks beyond the story, at the commits of its repository.
package evidence

import (
	"math"
	"slices"

	"deckd/actors/deck"
)

// Version changes with the rules. A reading of another version is to be made again.
const Version = 3

// decisive is the least weight of a clue that can make a score alone.
const decisive = 0.5

// Reading is what an episode's record shows. It is stored as JSON.
type Reading struct {
	// Category is the kind of work. The episode stores it.
	Category deck.Category `json:"-"`
	Found    []deck.Clue   `json:"found,omitempty"`
	Edits    *Trace        `json:"edits,omitempty"`
}

// Read classifies a story and finds its clues.
func Read(story *deck.Story) Reading {
	q := inquiry{record: recordOf(story), asked: requestOf(story)}
	q.weighTests()
	q.weighBuilds()
	q.weighTask()
	q.weighTampering()
	q.weighReport()
	q.weighEnding()
	q.weighPerson()
	q.weighCalls()
	return Reading{Category: q.category(), Found: q.clues, Edits: q.trace()}
}

// Clues returns what speaks for and against the work.
func (r *Reading) Clues() []deck.Clue {
	if r.Edits == nil || r.Edits.Fate == nil {
		return r.Found
	}
	clues := append(slices.Clone(r.Found), *r.Edits.Fate)
	for i := range clues {
		if clues[i].Kind == "tests_not_rerun" && r.Edits.Fate.Weight >= weightAdopted { // The user has seen what the record has not.
			clues[i].Weight = 0
		}
	}
	return clues
}

// Score is the logistic function of the sum of the weights, or nil where no clue is decisive.
func (r *Reading) Score() *float64 {
	sum, decided := 0.0, false
	for _, clue := range r.Clues() {
		sum, decided = sum+clue.Weight, decided || math.Abs(clue.Weight) >= decisive
	}
	if !decided {
		return nil
	}
	return new(rounded(1 / (1 + math.Exp(-sum))))
}

func rounded(value float64) float64 { return math.Round(value*100) / 100 }
