package server

import (
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/git"
)

// diffsAtOnce bounds the runs of git that viewers can cause.
const diffsAtOnce = 4

func (r *run) routeChanges() {
	turns := make(chan struct{}, diffsAtOnce)
	handle(r, ops.GetChanges, func(c *call, in ops.ChangesQuery) (deck.Changes, error) {
		past, err := r.Terminals.FindPast(c.ctx, in.ID)
		if err != nil {
			return deck.Changes{}, err
		}
		if past.Cwd == "" {
			return deck.Changes{}, deck.Errorf(deck.Conflict, "session %s has no folder on this machine", past.ID)
		}
		if in.Uncommitted {
			past.StartedAt = time.Time{}
		}
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
			return git.Changes(c.ctx, past.Cwd, past.StartedAt)
		case <-c.ctx.Done():
			return deck.Changes{}, c.ctx.Err()
		}
	})
	handle(r, ops.SendReview, func(c *call, in ops.Review) (deck.Message, error) {
		prompt, err := deck.ReviewPrompt(in.Comments, in.Note)
		if c.detail = deck.Count(len(in.Comments), "comment"); err != nil {
			return deck.Message{}, err
		}
		return r.Sessions.Send(c.ctx, c.Command, in.ID, deck.Message{Text: prompt})
	})
}
