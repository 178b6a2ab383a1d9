// Package device keeps a supervised link to each piece of desk hardware, and shows it the board.
package device

import (
	"context"
	"image"

	"deckd/actors/deck"
)

// Driver encodes and transports for one kind of device.
type Driver interface {
	// Check refuses an address or a setting that the kind cannot have, and returns the address in its usual form. It opens nothing.
	Check(hardware deck.Hardware) (address string, err error)
	// Open makes a device's port, which lasts until the device is revoked. It starts nothing.
	Open(link *Link) Port
}

// Port is a driver's side of one device.
type Port interface {
	// Serve connects, calls Link.Up, and shows the link's scene until ctx ends or the connection fails.
	// It is called again after a pause, and never twice at once. Every wait in it has a deadline.
	Serve(ctx context.Context) error
	// Preview draws what the device shows or would show. It may be called at any time.
	Preview(ctx context.Context) (image.Image, error)
}

// Scanner is a Driver that can look for devices. It returns what it has when ctx ends.
type Scanner interface {
	Scan(ctx context.Context) ([]deck.FoundDevice, error)
}

// Networked is a Driver that --loopback may forbid.
type Networked interface {
	// LeavesMachine reports whether reaching an address takes a network or a radio. A scan has no address.
	LeavesMachine(address string) bool
}

// Fetcher is a Driver whose devices call the API themselves, with a token.
type Fetcher interface{ Fetches() }

// Hands act through the API in a device's name, with its scope checked and an entry in the audit log.
type Hands interface {
	Answer(ctx context.Context, request string, answer deck.Answer) error
	Stop(ctx context.Context, session string) error
	Focus(ctx context.Context, session string) error
	MarkSeen(ctx context.Context, session string) error
	Send(ctx context.Context, session, text string) error
}

// Usage is what a dial or a reader shows besides the board.
type Usage struct {
	Limits []deck.Limit
	Today  deck.UsageReport
}
