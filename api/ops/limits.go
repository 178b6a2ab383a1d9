package ops

import "deckd/actors/deck"

// PriceQuery chooses prices.
type PriceQuery struct {
	Model string `json:"-" query:"model" doc:"A model's id as an agent writes it; all models by default. One that has no price gives no rows."`
}

// The operations on what models cost and on how much of a plan is left.
var (
	ListPrices = declare[PriceQuery, []deck.Price](Spec{
		Name: "listPrices", Route: "GET /v1/prices", Scope: deck.ScopeView, Agent: true,
		Doc: "List the prices in force and those that they replaced, by model, tier, day and prompt size.",
	})
	ListLimits = declare[None, []deck.Limit](Spec{
		Name: "listLimits", Route: "GET /v1/limits", Scope: deck.ScopeView, Agent: true, Hub: true,
		Doc: "List the windows of the agents' plans, by agent and length. It is empty until an agent reports one.",
	})
)
