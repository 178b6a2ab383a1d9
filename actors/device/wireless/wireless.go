// Package wireless lets a board move between its cable and Wi-Fi as one device, and sets it up for that.
package wireless

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/firmware"
)

// cablePause is how often an absent cable is looked for, while the link stays open for a call on Wi-Fi.
const cablePause = 2 * time.Second

// Certifier signs a board's request, and has keep store the serial before it returns.
type Certifier func(ctx context.Context, id string, csr []byte, keep func(serial string) error) (deck.BoardCredential, error)

// Transports are the driver's ways to a board. Each returns soon after ctx ends.
type Transports struct {
	// Cable opens the serial port and talks on it.
	Cable func(ctx context.Context) error
	// Talk talks on a board's call.
	Talk func(ctx context.Context, line net.Conn, call *Call) error
	// Improv opens the serial port, and returns once the board has joined the network.
	Improv func(ctx context.Context, settings deck.WifiSettings) error
}

// Call is a connection from the network.
type Call struct {
	serial string // of its certificate; none for a board that is being adopted
}

// Board is one device's. It is safe for concurrent use.
type Board struct {
	link    *device.Link
	certify Certifier
	ways    Transports
	updater firmware.Updater
	port    chan struct{} // full while the serial port is in use
	adopted chan struct{}
	setting sync.Mutex // held while a network is set

	mu       sync.Mutex
	life     context.Context // nil unless Serve runs
	calls    sync.WaitGroup
	ringing  int
	unplug   context.CancelFunc
	seat     *Session // of the one board that is talked to
	adopting bool
}

// New starts nothing.
func New(link *device.Link, certify Certifier, ways Transports) *Board {
	b := &Board{link: link, certify: certify, ways: ways, port: make(chan struct{}, 1), adopted: make(chan struct{}, 1)}
	b.updater.Changed = b.updateChanged
	return b
}

// HasCable reports whether an address names a port, and not where a board was adopted.
func HasCable(address string) bool { return !strings.HasPrefix(address, deck.WifiAddress) }

// Serve is the port's. It tries the cable and takes calls until ctx ends, or the cable fails a board that cannot call.
func (b *Board) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	b.locked(func() { b.life = ctx })
	defer func() {
		b.locked(func() { b.life = nil })
		cancel()
		b.calls.Wait()
	}()
	for HasCable(b.link.Device().Hardware.Address) && ctx.Err() == nil {
		switch err := b.tryCable(ctx); {
		case err == nil:
		case b.serial() == "":
			return err
		default:
			b.Waiting(fmt.Errorf("it is neither on Wi-Fi nor on its cable: %w", err))
			select {
			case <-time.After(cablePause):
			case <-ctx.Done():
			}
		}
	}
	<-ctx.Done()
	return ctx.Err()
}

// tryCable returns nil if it gave the port up.
func (b *Board) tryCable(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	select {
	case b.port <- struct{}{}:
		defer func() { <-b.port }()
	case <-ctx.Done():
		return nil
	}
	b.locked(func() { b.unplug = cancel })
	err := b.ways.Cable(ctx)
	if ctx.Err() != nil {
		return nil
	}
	if err == nil {
		return errors.New("the port has closed")
	}
	return err
}

// Waiting is Link.Waiting, unless the board is being talked to by another way.
func (b *Board) Waiting(why error) {
	b.locked(func() {
		if b.seat == nil {
			b.link.Waiting(why)
		}
	})
}

// Answer talks on a board's call until either side ends it. With no serial, the board is there to be adopted.
func (b *Board) Answer(line net.Conn, serial string) {
	const maxCalls = 4
	var ctx context.Context
	b.locked(func() {
		if b.life != nil && b.ringing < maxCalls {
			ctx = b.life
			b.ringing++
			b.calls.Add(1)
		}
	})
	if ctx == nil {
		return
	}
	defer b.calls.Done()
	defer b.locked(func() { b.ringing-- })
	err := b.ways.Talk(ctx, line, &Call{serial})
	if serial != "" && ctx.Err() == nil {
		b.Waiting(err)
	}
}

func (b *Board) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

func (b *Board) seated() (seat *Session) {
	b.locked(func() { seat = b.seat })
	return seat
}
