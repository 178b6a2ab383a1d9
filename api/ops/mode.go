package ops

import "deckd/actors/deck"

// NewMode asks for a permission mode.
type NewMode struct {
	SessionRef
	Mode string `json:"mode" doc:"The name of one of listModes."`
}

// The operations on a session's permission mode.
var (
	ListModes = declare[SessionRef, deck.Modes](Spec{
		Name: "listModes", Route: "GET /v1/sessions/{id}/modes", Scope: deck.ScopeView, Agent: true, Hub: true,
		Doc: "Read a session's permission mode, and list those that it can change to.",
	})
	SetMode = declare[NewMode, deck.Modes](Spec{
		Name: "setMode", Route: "POST /v1/sessions/{id}/mode", Scope: deck.ScopeAct, Hub: true, Audited: true, Patient: true,
		Doc: "Change a session's permission mode. It returns once the agent shows the new one.",
	})
)
