package ops

import "deckd/actors/deck"

// NewPin pins a session.
type NewPin struct {
	SessionRef
	Weight int `json:"weight" doc:"From -9999 to 9999; lower comes first, and 0 clears the pin."`
}

// NewPosition moves a session.
type NewPosition struct {
	SessionRef
	Position int `json:"position" doc:"From 1. One past the end means last."`
}

// The operations on the board's order and looks.
var (
	ListPins = declare[None, []deck.Session](Spec{
		Name: "listPins", Route: "GET /v1/pins", Scope: deck.ScopeView, Agent: true,
		Doc: "List the sessions that have a pin, ended ones too, in the board's order.",
	})
	PinSession = declare[NewPin, deck.Session](Spec{
		Name: "pinSession", Route: "POST /v1/sessions/{id}/pin", Scope: deck.ScopeAct, Audited: true,
		Doc: "Give a session a weight in the board's order. It lasts until the session has gone unseen for 30 days.",
	})
	MoveSession = declare[NewPosition, []deck.Session](Spec{
		Name: "moveSession", Route: "POST /v1/sessions/{id}/move", Scope: deck.ScopeAct, Audited: true,
		Doc: "Set the pins that put a live session at a position, and return the board.",
	})
	ListHats = declare[None, deck.Hats](Spec{
		Name: "listHats", Route: "GET /v1/hats", Scope: deck.ScopeView, Agent: true,
		Doc: "List the hats, and the projects for which one was chosen.",
	})
	SetHat = declare[deck.ProjectHat, deck.ProjectHat](Spec{
		Name: "setHat", Route: "POST /v1/hats", Scope: deck.ScopeAct, Audited: true,
		Doc: "Choose the hat of a project's critters.",
	})
)
