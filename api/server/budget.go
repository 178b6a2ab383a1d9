package server

import (
	"cmp"
	"fmt"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeBudgets() {
	handle(r, ops.ListBudgets, func(c *call, _ ops.None) ([]deck.Budget, error) { return r.Budgets.List(c.ctx) })
	handle(r, ops.SetBudget, func(c *call, in deck.Cap) (deck.Budget, error) {
		if in.Kind == deck.SessionBudget && in.Target != "" {
			found, err := r.Sessions.Find(c.ctx, in.Target)
			if err != nil {
				return deck.Budget{}, err
			}
			in.Target = found.ID
		}
		budget, err := r.Budgets.Set(c.ctx, c.By.Name, in)
		c.target, c.detail = budget.ID, fmt.Sprintf("$%v for the %s", in.CapUSD, cmp.Or(budget.Name, "budget"))
		return budget, err
	})
	handle(r, ops.RemoveBudget, func(c *call, in ops.BudgetRef) (deck.Budget, error) {
		budget, err := r.Budgets.Remove(c.ctx, in.ID)
		c.detail = budget.Name
		return budget, err
	})
}
