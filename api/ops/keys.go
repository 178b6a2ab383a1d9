package ops

import "deckd/actors/deck"

// KeyPlugin is what a plugin says of itself.
type KeyPlugin struct {
	Kind    deck.DeviceKind `json:"-" path:"kind"`
	Version string          `json:"-" query:"version"`
}

// PlugKeys is the link of a Stream Deck or an Ulanzi.
var PlugKeys = declare[KeyPlugin, deck.KeyFrame](Spec{
	Name: "plugKeys", Route: "GET /v1/key-plugins/{kind}", Scope: deck.ScopeAdmin, WebSocket: true,
	Doc: "For deckd's own plugins, on the Unix socket only: be the link of the added device of a kind. 404 until one is added.",
})
