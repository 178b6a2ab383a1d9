// Package order keeps each session's position on the board steady, moves it on request, and dresses its project's critters.
package order

import (
	"context"
	"slices"
	"strings"
	"sync"

	"deckd/actors/board"
	"deckd/actors/critter"
	"deckd/actors/deck"
)

const maxHats = 10_000

// Sessions is what order needs of the sessions.
type Sessions interface {
	Find(ctx context.Context, name string) (deck.SessionDetail, error)
	Pin(ctx context.Context, name string, weight int) (deck.Session, error)
	Succeed(ctx context.Context, before, after string) error
}

// Store keeps the chosen hats. Setting an empty one removes it.
type Store interface {
	Hats(ctx context.Context) ([]deck.ProjectHat, error)
	SetHat(ctx context.Context, hat deck.ProjectHat) error
}

// Order is safe for concurrent use.
type Order struct {
	Sessions   Sessions
	Board      *board.Board
	Store      Store
	Placements deck.Placements

	mu sync.Mutex // one move or change of hats at a time
}

// Move pins what it must to put a live session at a position, from 1, and returns the board.
func (o *Order) Move(ctx context.Context, name string, position int) ([]deck.Session, error) {
	if position < 1 {
		return nil, deck.Errorf(deck.Invalid, "positions start at 1")
	}
	found, err := o.Sessions.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	sessions := o.Board.Sessions()
	from := slices.IndexFunc(sessions, func(s deck.Session) bool { return s.ID == found.ID })
	if from < 0 {
		return nil, deck.Errorf(deck.Conflict, "session %s has ended, so it is not on the board", found.ID)
	}
	moved, to := sessions[from], min(position, len(sessions))-1
	sessions = slices.Insert(slices.Delete(sessions, from, from+1), to, moved)
	for i, weight := range weigh(sessions, to) {
		if weight == sessions[i].Pin {
			continue
		}
		if _, err := o.Sessions.Pin(ctx, sessions[i].ID, weight); err != nil {
			return nil, err
		}
	}
	return o.Board.Sessions(), nil
}

// weigh returns pins under which sessions sort as they stand, given that all but one do.
// It pins towards the front where it can, so that sessions which start later still come last.
func weigh(sessions []deck.Session, moved int) []int {
	sessions = slices.Clone(sessions)
	before := func(i int) bool {
		return i+1 == len(sessions) || deck.CompareSessions(&sessions[i], &sessions[i+1]) < 0
	}
	own := &sessions[moved]
	if before(moved) && (moved == 0 || before(moved-1)) {
		return pins(sessions)
	}
	if own.Pin = 0; moved > 0 {
		own.Pin = max(0, sessions[moved-1].Pin)
	}
	for i := moved; i >= 0; i-- {
		if !before(i) {
			sessions[i].Pin = sessions[i+1].Pin - 1
		}
	}
	// Room runs out only beside weights that were set by hand.
	for i := range sessions {
		if i == 0 {
			sessions[0].Pin = max(sessions[0].Pin, -deck.MaxPin)
		} else if !before(i - 1) {
			sessions[i].Pin = min(sessions[i-1].Pin+1, deck.MaxPin)
		}
	}
	return pins(sessions)
}

func pins(sessions []deck.Session) []int {
	weights := make([]int, len(sessions))
	for i := range sessions {
		weights[i] = sessions[i].Pin
	}
	return weights
}

// Dress puts the stored hats on the board.
func (o *Order) Dress(ctx context.Context) error {
	chosen, err := o.Store.Hats(ctx)
	for _, hat := range chosen {
		o.Board.SetHat(hat)
	}
	return err
}

// Hats lists the hats.
func (o *Order) Hats(ctx context.Context) (deck.Hats, error) {
	chosen, err := o.Store.Hats(ctx)
	return deck.Hats{Names: critter.Load().HatNames(), Chosen: chosen}, err
}

// SetHat chooses a project's hat.
func (o *Order) SetHat(ctx context.Context, hat deck.ProjectHat) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	hats, err := o.Hats(ctx)
	switch {
	case err != nil:
		return err
	case hat.Project == "" || len(hat.Project) > deck.NameLimit:
		return deck.Errorf(deck.Invalid, "the project must be a name of 1 to %d bytes", deck.NameLimit)
	case hat.Hat != "" && !slices.Contains(hats.Names, hat.Hat):
		return deck.Errorf(deck.Invalid, "there is no hat %q; there are %s", deck.Line(hat.Hat, deck.NameLimit), strings.Join(hats.Names, ", "))
	case hat.Hat != "" && len(hats.Chosen) >= maxHats:
		return deck.Errorf(deck.TooLarge, "%d projects have a hat already", maxHats)
	}
	if err = o.Store.SetHat(ctx, hat); err == nil {
		o.Board.SetHat(hat)
	}
	return err
}
