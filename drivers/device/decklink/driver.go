// Package decklink drives boards that speak Deck Link, on a serial port or on a connection that they make themselves.
package decklink

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/drivers/device/decklink/wire"
)

const (
	defaultBaud, leastBaud, mostBaud = 115200, 1201, 4_000_000 // At 1200, many boards enter their bootloader.
	// CertNote holds the serial number of a board's certificate. A board that has one may call at any time.
	CertNote = "cert_serial"
)

// Driver is the serial kind.
type Driver struct {
	// Name and Version say who the deck is.
	Name, Version string
	// Extend, if set, makes each port's Extension.
	Extend func(*Port) Extension

	claimed sync.Map // the ports that are open, since one can have several names
}

// Extension handles what sets a board up. Its methods are never called at once.
type Extension interface {
	// Greeted follows the Welcome that answers a Hello. It must not block.
	Greeted(*Talk)
	// Changed says that the device's settings may differ. It is called often, and must not block.
	Changed(*Talk)
	// Handle gets each frame that the port does not know, and reports whether it took it.
	// No other frame is read meanwhile, so it may Send but not Ask.
	Handle(context.Context, *Talk, *wire.Frame) bool
}

// portNames leaves out /dev/tty and the consoles /dev/ttyN.
var portNames = sync.OnceValue(func() *regexp.Regexp {
	if runtime.GOOS == "windows" {
		return regexp.MustCompile(`^COM[1-9]\d{0,2}$`)
	}
	return regexp.MustCompile(`^/dev/(tty[A-Za-z]\w*\d|(cu|tty)\.[^/]+|(rfcomm|pts/)\d+|serial/by-(id|path)/[^/]+)$`)
})

// Check takes a port's name or a link to one, also while the board is unplugged.
func (*Driver) Check(hardware deck.Hardware) (string, error) {
	if hardware.Baud != 0 && (hardware.Baud < leastBaud || hardware.Baud > mostBaud) {
		return "", deck.Errorf(deck.Invalid, "baud is a speed such as 115200, above 1200 and at most %d, not %d", mostBaud, hardware.Baud)
	}
	address := strings.TrimSpace(hardware.Address)
	if strings.HasPrefix(address, deck.WifiAddress) {
		return address, nil
	}
	if address = filepath.Clean(address); runtime.GOOS == "windows" {
		address = strings.ToUpper(strings.TrimPrefix(address, `\\.\`))
	}
	target, _ := filepath.EvalSymlinks(address)
	if target == "" {
		target, _ = os.Readlink(address)
	}
	if !portNames().MatchString(cmp.Or(target, address)) || target != "" && !filepath.IsAbs(address) {
		return "", deck.Errorf(deck.Invalid, "%q is neither a serial port, such as /dev/ttyACM0, /dev/cu.usbmodem101 or COM3, nor the full path of a link to one; `deckctl devices scan serial` lists them", deck.Line(hardware.Address, deck.NameLimit))
	}
	return address, nil
}

// Open makes a board's port.
func (d *Driver) Open(link *device.Link) device.Port {
	p := &Port{Link: link, driver: d, arrivals: make(chan *line)}
	if d.Extend != nil {
		p.Extension = d.Extend(p)
	}
	return p
}

// LeavesMachine is true of a board that has no cable.
func (*Driver) LeavesMachine(address string) bool {
	return strings.HasPrefix(address, deck.WifiAddress)
}
