package ops

import "deckd/actors/deck"

// BudgetRef names a budget.
type BudgetRef struct {
	ID string `json:"-" path:"id"`
}

// The operations on budgets.
var (
	ListBudgets = declare[None, []deck.Budget](Spec{
		Name: "listBudgets", Route: "GET /v1/budgets", Scope: deck.ScopeView, Agent: true,
		Doc: "List the budgets with what has been spent under each.",
	})
	SetBudget = declare[deck.Cap, deck.Budget](Spec{
		Name: "setBudget", Route: "POST /v1/budgets", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Set a budget, or change the one with the same kind, target and period. It holds at once.",
	})
	RemoveBudget = declare[BudgetRef, deck.Budget](Spec{
		Name: "removeBudget", Route: "DELETE /v1/budgets/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Remove a budget, which frees the sessions that it stops.",
	})
)
