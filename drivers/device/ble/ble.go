// Package ble reaches LED panels over Bluetooth Low Energy.
package ble

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/matrix"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

const (
	scanTime  = 6 * time.Second
	dialTime  = 30 * time.Second
	writeTime = 10 * time.Second
	// Nothing confirms a write, so the last one gets this long to leave the radio.
	flushTime = 200 * time.Millisecond
	// Every link carries this much in one write: the least MTU, less the header.
	leastPayload, header = 20, 3
)

var errLost = errors.New("it has disconnected")

// Advert is what a device announces.
type Advert struct {
	Address, Name string
	Services      []string // UUIDs in lower case
}

// Driver is a device.Driver for the kind of panel that its fields describe.
type Driver struct {
	Model          string
	Characteristic string
	Matches        func(Advert) bool
	Draw           func(*scene.Scene) paint.Canvas
	Pace           matrix.Pace
	Screen         func(*Conn) matrix.Screen
}

// Check implements device.Driver.
func (d Driver) Check(hardware deck.Hardware) (string, error) {
	if errAbsent != nil {
		return "", errAbsent
	}
	address, err := normal(strings.TrimSpace(hardware.Address))
	if err != nil {
		return "", err
	}
	return address, matrix.CheckSettings(hardware.HardwareSettings)
}

func normal(address string) (string, error) {
	if runtime.GOOS == "darwin" {
		id, err := uuid.Parse(address)
		if err != nil {
			return "", deck.Errorf(deck.Invalid, "macOS names a Bluetooth device by a UUID of its own, which `deckctl devices scan` shows")
		}
		return id.String(), nil
	}
	mac, err := net.ParseMAC(address)
	if err != nil || len(mac) != 6 {
		return "", deck.Errorf(deck.Invalid, "a Bluetooth address looks like 11:75:58:0A:1B:2C; `deckctl devices scan` shows it")
	}
	return strings.ToUpper(mac.String()), nil
}

// LeavesMachine implements device.Networked.
func (Driver) LeavesMachine(string) bool { return true }

// Scan implements device.Scanner.
func (d Driver) Scan(ctx context.Context) (found []deck.FoundDevice, err error) {
	adverts, err := listen(ctx)
	if err != nil {
		return nil, deck.Errorf(deck.Unavailable, "%v", err)
	}
	for _, advert := range adverts {
		if d.Matches(advert) {
			found = append(found, deck.FoundDevice{Address: advert.Address, Label: advert.Name})
		}
	}
	slices.SortFunc(found, func(a, b deck.FoundDevice) int { return strings.Compare(a.Address, b.Address) })
	return slices.CompactFunc(found, func(a, b deck.FoundDevice) bool { return a.Address == b.Address }), nil
}

// Open implements device.Driver.
func (d Driver) Open(link *device.Link) device.Port {
	return &port{matrix.Panel{Link: link, Draw: d.Draw, Pace: d.Pace}, d}
}

type port struct {
	matrix.Panel
	kind Driver
}

func (p *port) Serve(ctx context.Context) error {
	address := p.Link.Device().Hardware.Address
	dialing, cancel := context.WithTimeout(ctx, dialTime)
	conn, err := dial(dialing, address, p.kind.Characteristic)
	cancel()
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not connect in %v", dialTime)
	}
	if err != nil {
		return err
	}
	defer func() {
		time.Sleep(flushTime)
		conn.hangUp()
	}()
	return p.Run(ctx, p.kind.Screen(conn), deck.Peer{Model: p.kind.Model, Via: address})
}

// Conn is one characteristic of a connected device.
type Conn struct {
	// Payload is the most that one write carries.
	Payload int

	write  func(context.Context, []byte) error
	hangUp func()
	lost   <-chan error
}

// Lost is the only sign of a dead link, on which writes seem to succeed.
func (c *Conn) Lost() <-chan error { return c.lost }

// Write sends a message in pieces of a size, without response.
// It goes on when ctx is cancelled, since the panel would take the next message for the rest of a torn one.
func (c *Conn) Write(ctx context.Context, message []byte, size int) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTime)
	defer cancel()
	for piece := range slices.Chunk(message, size) {
		if err := c.write(ctx, piece); err != nil {
			return fmt.Errorf("write to it: %w", err)
		}
	}
	return nil
}
