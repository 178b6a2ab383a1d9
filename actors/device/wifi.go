package device

import (
	"context"
	"net"

	"deckd/actors/deck"
	"deckd/actors/device/firmware"
)

// Certifier signs a board's request, and has keep store the serial before it returns.
type Certifier func(ctx context.Context, id string, csr []byte, keep func(serial string) error) (deck.BoardCredential, error)

// WifiBoard is what a Deck Link board can do beyond its cable. It is safe for concurrent use.
type WifiBoard interface {
	// SetWifi returns once the board on the cable has joined the network.
	SetWifi(ctx context.Context, settings deck.WifiSettings) (deck.WifiOutcome, error)
	// StartUpdate announces an image, which is offered once the board is on Wi-Fi.
	StartUpdate(image deck.Firmware) (deck.BoardUpdate, error)
	Updater() *firmware.Updater
	// Holds reports whether the certificate with a serial is the board's current one.
	Holds(serial string) bool
	// Answer talks with a board that calls, until either ends it. With no serial, the board is there to be adopted.
	Answer(line net.Conn, serial string)
	// Adopt returns once a board that Answer took has its certificate.
	Adopt(ctx context.Context) error
}
