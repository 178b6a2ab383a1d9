package task

import (
	"cmp"
	"context"

	"deckd/actors/deck"
)

// inherit gives a new task what a person has chosen for its portfolio, since the orchestrator that splits one can choose none of it.
func (t *Tasks) inherit(ctx context.Context, by deck.Principal, r *Record, priority *int) error {
	if r.Parent == "" {
		return nil
	}
	if r.Proposed { // It would take the portfolio out of the inbox and hold it open, before anyone had accepted it.
		return deck.Errorf(deck.Forbidden, "a proposal cannot be part of a portfolio; propose it by itself")
	}
	portfolio, err := t.Store.Task(ctx, r.Parent)
	if err != nil {
		return err
	}
	if by.Role != "" && portfolio.Status == deck.TaskDone {
		return deck.Errorf(deck.Conflict, "task %s is done; only a person can add to it", portfolio.ID)
	}
	r.Verify, r.Mode, r.Reviewer = cmp.Or(r.Verify, portfolio.Verify), cmp.Or(r.Mode, portfolio.Mode), cmp.Or(r.Reviewer, portfolio.Reviewer)
	r.NoReview, r.Priority = r.NoReview || portfolio.NoReview, *cmp.Or(priority, &portfolio.Priority)
	if len(r.Race) == 0 {
		r.Casting = castLike(r.Casting, portfolio.Casting)
	}
	return nil
}

// castLike fills a choice in from the usual one, unless it names another agent, which has other models.
func castLike(chosen, usual deck.Casting) deck.Casting {
	if chosen.Agent != "" && chosen.Agent != usual.Agent {
		return chosen
	}
	return deck.Casting{Agent: usual.Agent, Model: cmp.Or(chosen.Model, usual.Model), Effort: cmp.Or(chosen.Effort, usual.Effort)}
}

// locateFor starts a worker's or a reviewer's proposal where their own task started. From their folder it would
// start on work that nobody has approved, which its own diff and its reviewer would then leave out.
func (t *Tasks) locateFor(ctx context.Context, by deck.Principal, r *Record, dir string) error {
	if by.Task == "" || r.Workspace != deck.InRepo {
		return t.locate(ctx, r, dir)
	}
	own, err := t.Store.Task(ctx, by.Task)
	if err != nil {
		return err
	}
	if err = t.locate(ctx, r, cmp.Or(dir, own.Repo)); r.Repo == own.Repo {
		r.Base = own.Base
	}
	return err
}
