package ops

import "deckd/actors/deck"

// OfferTask is what a hub asks each machine before it chooses one.
var OfferTask = declare[deck.NewTask, deck.TaskOffer](Spec{
	Name: "offerTask", Route: "POST /v1/task-offers", Scope: deck.ScopeAct, Hub: true,
	Doc: "Find a task's repository by its identity, path or name, and say whether the task would start at once. Nothing is added.",
})
