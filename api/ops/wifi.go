package ops

import "deckd/actors/deck"

// BoardWifi gives a board its network.
type BoardWifi struct {
	DeviceRef
	deck.WifiSettings
}

// Adoption names the one address from which a board may fetch a certificate.
type Adoption struct {
	Address string `json:"address" doc:"The board's IP address."`
	Name    string `json:"name,omitempty"`
	Seconds int    `json:"seconds,omitempty" doc:"How long to wait: 120 by default, 600 at most."`
}

// NewUpdate announces an image.
type NewUpdate struct {
	DeviceRef
	deck.Firmware
}

// UpdatePart is a stretch of an image.
type UpdatePart struct {
	DeviceRef
	Update string   `json:"-" query:"update" doc:"The update's id."`
	Offset int64    `json:"-" query:"offset" doc:"At most what was received, so a part can be repeated."`
	Bytes  Download `json:"-" body:"raw"`
}

// The operations on boards with Wi-Fi.
var (
	SetBoardWifi = declare[BoardWifi, deck.WifiOutcome](Spec{
		Name: "setBoardWifi", Route: "POST /v1/hardware/{id}/wifi", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Send a network's name and password down a board's cable, and wait until it has joined. deckd keeps neither.",
	})
	AdoptBoard = declare[Adoption, deck.Device](Spec{
		Name: "adoptBoard", Route: "POST /v1/board-adoptions", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Give a certificate to the one board that calls from an address while this call lasts. It only views until it is admitted.",
	})
	StartBoardUpdate = declare[NewUpdate, deck.BoardUpdate](Spec{
		Name: "startBoardUpdate", Route: "POST /v1/hardware/{id}/update", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Announce a firmware image for a board on Wi-Fi. For the image that is already under way, it returns how far that is.",
	})
	SendBoardUpdate = declare[UpdatePart, deck.BoardUpdate](Spec{
		Name: "sendBoardUpdate", Route: "PUT /v1/hardware/{id}/update", Scope: deck.ScopeAdmin,
		Doc: "Send the next part of the image, at most 512 KiB, as the body. After the last, the board is offered it.",
	})
	GetBoardUpdate = declare[DeviceRef, deck.BoardUpdate](Spec{
		Name: "getBoardUpdate", Route: "GET /v1/hardware/{id}/update", Scope: deck.ScopeAdmin,
		Doc: "Say how far a board's latest update is.",
	})
	CancelBoardUpdate = declare[DeviceRef, deck.BoardUpdate](Spec{
		Name: "cancelBoardUpdate", Route: "POST /v1/hardware/{id}/update/cancel", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Drop the image that is on its way to a board.",
	})
)
