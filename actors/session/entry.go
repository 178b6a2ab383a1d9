package session

import (
	"context"

	"deckd/actors/deck"
)

// Rename gives a session, live or ended, a title that outranks its agent's. An empty one takes that away.
func (s *Sessions) Rename(ctx context.Context, command deck.Command, name, title string) (deck.Session, error) {
	if err := deck.CheckTitle(title); err != nil {
		return deck.Session{}, err
	}
	found, _, err := s.command(ctx, name, applied{{Kind: deck.KindRename, Text: title, By: command.By.Name}})
	return found.Session, err
}

// Forget takes a session off the board and out of every list. Its usage and history stay, and its next prompt brings it back.
func (s *Sessions) Forget(ctx context.Context, command deck.Command, id string) error {
	by := command.By.Name
	_, err := s.ask(ctx, id, applied{{Kind: deck.KindEnd, Text: "removed by " + by, By: by}, {Kind: deck.KindForget, By: by}})
	return err
}

// applied is events of deckd's own.
type applied []deck.Event

func (m applied) handle(d *draft) error {
	for _, event := range m {
		d.apply(event)
	}
	return nil
}
