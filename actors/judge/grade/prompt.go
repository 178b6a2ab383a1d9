package grade

import "deckd/actors/deck"

// DefaultBudget is the size in bytes to which a prompt is condensed.
const DefaultBudget = 48_000

// Prompt is all that a model is sent.
type Prompt struct {
	System, Text string
	Redactions   int
	Condensed    bool
	Rubric       deck.Rubric
	Turns        int
}

// Size is in bytes.
func (p Prompt) Size() int { return len(p.System) + len(p.Text) }

// Build returns the same prompt for the same story. secrets are values to redact whatever their shape.
func Build(story *deck.Story, budget int, secrets ...string) Prompt { return Prompt{} }
