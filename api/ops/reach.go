package ops

import "deckd/actors/deck"

// NewPanel asks for a client certificate.
type NewPanel struct {
	Name      string     `json:"name"`
	Scope     deck.Scope `json:"scope"`
	PublicKey string     `json:"public_key" doc:"As PEM. The private key stays with the caller."`
}

// The operations on how deckd is reached.
var (
	GetReach = declare[None, deck.Reach](Spec{
		Name: "getReach", Route: "GET /v1/reach", Scope: deck.ScopeView, Agent: true,
		Doc: "Say where other devices find deckd.",
	})
	Expose = declare[deck.Opening, deck.Reach](Spec{
		Name: "expose", Route: "POST /v1/reach", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Listen on the LAN or the tailnet, or stop. Connections to an address that is given up close at once, the caller's too.",
	})
	CreatePanel = declare[NewPanel, deck.Panel](Spec{
		Name: "createPanel", Route: "POST /v1/panels", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Admit a device that is known by a client certificate.",
	})
)
