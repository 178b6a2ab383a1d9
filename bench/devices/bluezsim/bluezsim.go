// Package bluezsim is BlueZ on a private D-Bus, with simulated panels in range.
package bluezsim

import (
	"image"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const adapter = dbus.ObjectPath("/org/bluez/hci1") // not always hci0

// Screen is what a panel shows. It outlasts a connection.
type Screen struct {
	Picture              *image.RGBA
	Pictures, Brightness int
	Faults               []string
	Linked               bool
}

// Show takes a picture that was decoded.
func (s *Screen) Show(picture *image.RGBA) { s.Picture, s.Pictures = picture, s.Pictures+1 }

// Device is a peripheral with one characteristic.
type Device struct {
	Address, Name, Characteristic string
	Services                      []string
	MTU                           uint16
	Connected                     func()
	Written                       func(screen *Screen, piece []byte) error

	screen                 Screen
	known, taken, resolved bool
}

func (d *Device) path() dbus.ObjectPath {
	return adapter + dbus.ObjectPath("/dev_"+strings.ReplaceAll(d.Address, ":", "_"))
}

func (d *Device) characteristic() dbus.ObjectPath { return d.path() + "/service0010/char0011" }

// BlueZ is the daemon, with one adapter.
type BlueZ struct {
	conn *dbus.Conn

	mu          sync.Mutex
	devices     []*Device
	patterns    map[dbus.Sender]string
	discoveries []string
}

// Start takes BlueZ's name on a bus. It knows none of the devices until a discovery hears them.
func Start(bus string, devices ...*Device) (*BlueZ, error) {
	conn, err := dbus.Connect(bus)
	if err != nil {
		return nil, err
	}
	b := &BlueZ{conn: conn, devices: devices, patterns: map[dbus.Sender]string{}}
	export := func(path dbus.ObjectPath, kind string, methods map[string]any) {
		if err == nil {
			err = conn.ExportMethodTable(methods, path, kind)
		}
	}
	export("/", "org.freedesktop.DBus.ObjectManager", map[string]any{"GetManagedObjects": b.objects})
	export(adapter, "org.bluez.Adapter1", map[string]any{"SetDiscoveryFilter": b.filter, "StartDiscovery": b.discover, "StopDiscovery": func() *dbus.Error { return nil }})
	for _, d := range devices {
		export(d.path(), "org.bluez.Device1", map[string]any{
			"Connect":    func() *dbus.Error { return b.connect(d) },
			"Disconnect": func() *dbus.Error { b.change(func() { b.link(d, false) }); return nil },
		})
		export(d.characteristic(), "org.bluez.GattCharacteristic1", map[string]any{
			"WriteValue": func(piece []byte, options map[string]any) *dbus.Error { b.write(d, piece, options); return nil },
		})
	}
	if err == nil {
		_, err = conn.RequestName("org.bluez", 0)
	}
	return b, err
}

// Stop is a crash: it sends no signal.
func (b *BlueZ) Stop() { _ = b.conn.Close() }

func (b *BlueZ) change(edit func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit()
}

// Screen returns what a device shows.
func (b *BlueZ) Screen(d *Device) (screen Screen) {
	b.change(func() { screen = d.screen })
	return screen
}

// Discoveries lists the pattern of each discovery so far. That of a scan is empty.
func (b *BlueZ) Discoveries() (patterns []string) {
	b.change(func() { patterns = slices.Clone(b.discoveries) })
	return patterns
}

// Take lets a phone have a device, which serves one central at a time. Give it back with false.
func (b *BlueZ) Take(d *Device, taken bool) {
	b.change(func() {
		if d.taken = taken; taken {
			d.screen.Picture = nil
			b.link(d, false)
		}
	})
}

type properties = map[string]any

func (b *BlueZ) objects() (map[dbus.ObjectPath]map[string]properties, *dbus.Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := map[dbus.ObjectPath]map[string]properties{
		"/org/bluez/hci0": {"org.bluez.Adapter1": {"Powered": false}},
		adapter:           {"org.bluez.Adapter1": {"Powered": true}},
	}
	for _, d := range b.devices {
		if d.known {
			all[d.path()] = map[string]properties{"org.bluez.Device1": {
				"Address": d.Address, "Name": d.Name, "UUIDs": d.Services, "Connected": d.screen.Linked, "ServicesResolved": d.resolved,
			}}
		}
		if d.resolved {
			all[d.characteristic()] = map[string]properties{"org.bluez.GattCharacteristic1": {"UUID": d.Characteristic, "MTU": d.MTU}}
		}
		d.resolved = d.screen.Linked // Services come some time after Connect returns.
	}
	return all, nil
}

func (b *BlueZ) filter(client dbus.Sender, filter properties) *dbus.Error {
	b.change(func() { b.patterns[client], _ = filter["Pattern"].(string) })
	return nil
}

func (b *BlueZ) discover(client dbus.Sender) *dbus.Error {
	b.change(func() {
		b.discoveries = append(b.discoveries, b.patterns[client])
		for _, d := range b.devices {
			d.known = d.known || !d.taken && strings.HasPrefix(d.Address, b.patterns[client])
		}
	})
	return nil
}

func (b *BlueZ) connect(d *Device) *dbus.Error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !d.known:
		return dbus.NewError("org.freedesktop.DBus.Error.UnknownObject", []any{"no such device"})
	case d.taken:
		return dbus.NewError("org.bluez.Error.Failed", []any{"le-connection-abort-by-local"})
	case d.screen.Linked:
		return dbus.NewError("org.bluez.Error.AlreadyConnected", []any{"Already Connected"})
	}
	d.Connected()
	b.link(d, true)
	return nil
}

func (b *BlueZ) link(d *Device, linked bool) {
	if d.screen.Linked != linked {
		d.screen.Linked, d.resolved = linked, false
		_ = b.conn.Emit(d.path(), "org.freedesktop.DBus.Properties.PropertiesChanged", "org.bluez.Device1", properties{"Connected": linked}, []string{}) // The bus may be gone.
	}
}

// write succeeds whatever becomes of the bytes, also on a dead link.
func (b *BlueZ) write(d *Device, piece []byte, options properties) {
	b.change(func() {
		switch {
		case !d.screen.Linked:
		case options["type"] != "command" || len(piece) > int(d.MTU)-3:
			d.screen.Faults = append(d.screen.Faults, "a write with response, or past the MTU")
		default:
			if err := d.Written(&d.screen, piece); err != nil {
				d.screen.Faults = append(d.screen.Faults, err.Error())
			}
		}
	})
}
