package grade

import (
	"errors"

	"deckd/actors/deck"
)

// Parse reads the verdict in a reply.
func Parse(prompt Prompt, reply string) (deck.Judgment, error) {
	return deck.Judgment{}, errors.New("no verdict")
}
