package ops

import "deckd/actors/deck"

// FocusSession acts on the screen of deckd's own machine.
var FocusSession = declare[SessionRef, deck.Focused](Spec{
	Name: "focusSession", Route: "POST /v1/sessions/{id}/focus", Scope: deck.ScopeAnswer, Hub: true, Audited: true, Patient: true,
	Doc: "Bring a session's terminal to the front on its machine, or open one for an agent that deckd started. Where neither can be done, 409 says why.",
})
