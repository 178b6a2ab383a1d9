package supervisors

import (
	"context"
	"time"

	"deckd/actors/budget"
	"deckd/actors/session"
	"deckd/drivers/git"
)

func (d *daemon) wireBudgets(ctx context.Context, sessions *session.Sessions) error {
	budgets, err := budget.Open(ctx, budget.Options{
		Store: d.store, Ledger: d.ledger, ProjectOf: git.Project, Reconsider: sessions.Reconsider, Now: time.Now,
		Counted: func(agent string) bool { return d.ledger.Archives[agent] != nil },
	})
	if err != nil {
		return err
	}
	sessions.Budgets, d.api.Budgets = budgets, budgets
	sessions.Observe(budgets.Place)
	d.ledger.Observe(budgets.Spent)
	d.tree.layer("budgets").add("budgets", d.caughtUp, budgets.Serve)
	return nil
}
