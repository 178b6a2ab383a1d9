package ops

import "deckd/actors/deck"

// NewHardware is a device for deckd to drive.
type NewHardware struct {
	Kind    deck.DeviceKind `json:"kind"`
	Address string          `json:"address,omitempty"`
	Name    string          `json:"name,omitempty" doc:"By default its kind, with a number if that is taken."`
	deck.HardwareSettings
}

// HardwareChange changes the settings that it gives.
type HardwareChange struct {
	DeviceRef
	Address string `json:"address,omitempty"`
	deck.HardwareSettings
}

// HardwareTerms admit the board that is on a link.
type HardwareTerms struct {
	DeviceRef
	Scope    deck.Scope `json:"scope,omitempty" doc:"answer by default."`
	Identity string     `json:"identity,omitempty" doc:"The board that you saw there; 409 if another has greeted deckd since."`
}

// PortRelease frees a device's port.
type PortRelease struct {
	DeviceRef
	Seconds int `json:"seconds" doc:"At most 3600. With 0, deckd takes the port back now."`
}

// HardwareScan names what to look for.
type HardwareScan struct {
	Kind deck.DeviceKind `json:"kind"`
}

// The operations on devices that deckd drives. listDevices shows them, and revokeDevice removes them.
var (
	AddHardware = declare[NewHardware, deck.AddedDevice](Spec{
		Name: "addHardware", Route: "POST /v1/hardware", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Add a device and keep a link to it. It only views until it is admitted.",
	})
	ScanHardware = declare[HardwareScan, []deck.FoundDevice](Spec{
		Name: "scanHardware", Route: "POST /v1/hardware-scans", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Look once for devices of a kind, for at most 15 seconds.",
	})
	SetHardware = declare[HardwareChange, deck.Device](Spec{
		Name: "setHardware", Route: "POST /v1/hardware/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Change a device's address, speed, brightness or orientation.",
	})
	AdmitHardware = declare[HardwareTerms, deck.Device](Spec{
		Name: "admitHardware", Route: "POST /v1/hardware/{id}/admit", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Let the board that is on the link answer requests.",
	})
	TestHardware = declare[DeviceRef, deck.Device](Spec{
		Name: "testHardware", Route: "POST /v1/hardware/{id}/test", Scope: deck.ScopeAdmin, Audited: true, Patient: true,
		Doc: "Show a sample board on a device for a few seconds; 503 unless that is sent within ten.",
	})
	ReleaseHardware = declare[PortRelease, deck.Device](Spec{
		Name: "releaseHardware", Route: "POST /v1/hardware/{id}/release", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Close a device's link for a while, also across restarts, so that a flasher can have its port.",
	})
	PreviewHardware = declare[DeviceRef, Download](Spec{
		Name: "previewHardware", Route: "GET /v1/hardware/{id}/preview", Scope: deck.ScopeAdmin,
		Doc: "Download a PNG of what a device shows, or would show if it were connected.",
	})
)
