package ops

import "deckd/actors/deck"

// MachineParam in the query of an operation that a hub may call has that machine perform it.
const MachineParam = "machine"

// The operations on machines.
var (
	ListMachines = declare[None, []deck.Machine](Spec{
		Name: "listMachines", Route: "GET /v1/machines", Scope: deck.ScopeView, Agent: true,
		Doc: "List this machine, and those that relay to it.",
	})
	GetRelay = declare[None, deck.RelayStatus](Spec{
		Name: "getRelay", Route: "GET /v1/relay", Scope: deck.ScopeView, Agent: true,
		Doc: "Say how this deckd stands with its hub.",
	})
	SetRelay = declare[deck.NewRelay, deck.RelayStatus](Spec{
		Name: "setRelay", Route: "PUT /v1/relay", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Relay to a hub from now on. It answers once that has been tried, and goes on trying.",
	})
	ClearRelay = declare[None, deck.RelayStatus](Spec{
		Name: "clearRelay", Route: "DELETE /v1/relay", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Stop relaying, and forget the token.",
	})
	RelayLink = declare[None, None](Spec{
		Name: "relayLink", Route: "GET /v1/relay/link", Scope: deck.ScopeRelay, WebSocket: true,
		Doc: "A worker's link to this hub. Only deckd speaks it.",
	})
)
