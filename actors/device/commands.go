package device

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
)

const (
	maxDevices = 64
	maxRelease = time.Hour
	scanTime   = 15 * time.Second
)

func (d *Devices) driver(kind deck.DeviceKind) (Driver, error) {
	if driver := d.Drivers[kind]; driver != nil {
		return driver, nil
	}
	return nil, deck.Errorf(deck.Invalid, "kind must be one of %v, not %q", slices.Sorted(maps.Keys(d.Drivers)), deck.Line(string(kind), deck.NameLimit))
}

// check gives a device's address its usual form, and refuses one that another device has.
func (d *Devices) check(device *deck.Device) error {
	driver, err := d.driver(device.Kind)
	hardware := device.Hardware
	switch {
	case err != nil:
		return err
	case len(hardware.Address) > deck.PathLimit:
		return deck.Errorf(deck.Invalid, "an address has at most %d bytes", deck.PathLimit)
	case hardware.Baud < 0:
		return deck.Errorf(deck.Invalid, "baud is a speed such as 115200, not %d", hardware.Baud)
	case hardware.Brightness < 0 || hardware.Brightness > 100:
		return deck.Errorf(deck.Invalid, "brightness is 1 to 100, not %d", hardware.Brightness)
	case hardware.Orientation != "" && !slices.Contains(hardware.Orientation.Values(), hardware.Orientation):
		return deck.Errorf(deck.Invalid, "orientation must be one of %v", hardware.Orientation.Values())
	}
	if hardware.Address, err = driver.Check(*hardware); err != nil {
		return err
	}
	_, fetches := driver.(Fetcher)
	if other := d.at(device.Kind, hardware.Address); other.ID != "" && other.ID != device.ID && !fetches {
		return deck.Errorf(deck.Conflict, "that %s is already added, as %s", device.Kind, other.Name)
	}
	return nil
}

func (d *Devices) at(kind deck.DeviceKind, address string) deck.Device {
	for _, device := range d.Gate.Devices() {
		if device.Kind == kind && device.Hardware != nil && device.Hardware.Address == address {
			return device
		}
	}
	return deck.Device{}
}

// Add lets a device in with scope view. Of the device it reads the name, kind and hardware.
func (d *Devices) Add(ctx context.Context, by access.Grant, device deck.Device) (deck.AddedDevice, error) {
	d.adding.Lock()
	defer d.adding.Unlock()
	if err := d.check(&device); err != nil {
		return deck.AddedDevice{}, err
	}
	if len(d.Actors()) >= maxDevices {
		return deck.AddedDevice{}, deck.Errorf(deck.TooMany, "deckd drives at most %d devices", maxDevices)
	}
	for n, name := 2, string(device.Kind); device.Name == ""; n++ {
		if _, err := d.Gate.Find(name); err != nil {
			device.Name = name
		}
		name = string(device.Kind) + "-" + strconv.Itoa(n)
	}
	device.Scope = deck.ScopeView
	credential, err := d.Gate.Admit(ctx, by, device)
	if err != nil {
		return deck.AddedDevice{}, err
	}
	d.reconcile()
	added := deck.AddedDevice{Device: credential.Device}
	if u := d.unit(added.ID); u != nil {
		added.Device = u.describe()
	}
	if _, fetches := d.Drivers[device.Kind].(Fetcher); fetches {
		added.Token = credential.Token
	}
	return added, nil
}

func (d *Devices) change(ctx context.Context, by access.Grant, name string, edit func(*deck.Device) error) (*unit, error) {
	u, err := d.find(name)
	if err == nil {
		_, err = d.Gate.ChangeHardware(ctx, by, u.id, edit)
	}
	return u, err
}

// Set changes the address and each setting that is given.
func (d *Devices) Set(ctx context.Context, by access.Grant, name, address string, settings deck.HardwareSettings) (deck.Device, error) {
	d.adding.Lock()
	defer d.adding.Unlock()
	u, err := d.change(ctx, by, name, func(device *deck.Device) error {
		h := device.Hardware
		h.Address, h.Baud = cmp.Or(address, h.Address), cmp.Or(settings.Baud, h.Baud)
		h.Brightness, h.Orientation = cmp.Or(settings.Brightness, h.Brightness), cmp.Or(settings.Orientation, h.Orientation)
		return d.check(device)
	})
	if err != nil {
		return deck.Device{}, err
	}
	return u.describe(), nil
}

// Admit gives a scope to the board that last greeted deckd on a link.
func (d *Devices) Admit(ctx context.Context, by access.Grant, name, seen string, scope deck.Scope) (deck.Device, error) {
	u, err := d.change(ctx, by, name, func(device *deck.Device) error {
		if seen != "" && seen != device.Hardware.Identity {
			return deck.Errorf(deck.Conflict, "another board is on %s now; see `deckctl devices`", device.Name)
		}
		if device.Kind == deck.SerialDevice && device.Hardware.Identity == "" {
			return deck.Errorf(deck.Conflict, "no board has greeted deckd on %s yet; plug it in, and see `deckctl devices`", device.Name)
		}
		device.Scope, device.Hardware.Admitted = cmp.Or(scope, deck.ScopeAnswer), device.Hardware.Identity
		return access.CheckHardwareScope(*device, device.Scope)
	})
	if err != nil {
		return deck.Device{}, err
	}
	return u.describe(), nil
}

// Release closes a link for a while, and returns once its port is free. With no time, it opens the link again.
func (d *Devices) Release(ctx context.Context, by access.Grant, name string, seconds int) (deck.Device, error) {
	if seconds < 0 || seconds > int(maxRelease.Seconds()) {
		return deck.Device{}, deck.Errorf(deck.Invalid, "a port is released for 0 to %.0f seconds", maxRelease.Seconds())
	}
	end, until := time.Now().Add(time.Duration(seconds)*time.Second), ""
	if seconds > 0 {
		until = end.UTC().Format(time.RFC3339Nano)
	}
	u, err := d.change(ctx, by, name, func(device *deck.Device) error {
		note(device.Hardware, releasedNote, until)
		return nil
	})
	if err != nil {
		return deck.Device{}, err
	}
	d.System.Root.Send(u.pid, hurry{})
	for {
		device := u.describe()
		released := device.Link.State == deck.LinkReleased
		if device.Link.State == deck.LinkOff || released && device.Link.RetryAt.Equal(end) || !released && seconds == 0 {
			return device, nil
		}
		if !deck.Sleep(ctx, 10*time.Millisecond) {
			return deck.Device{}, deck.Errorf(deck.Unavailable, "the link has not closed yet; `deckctl devices` shows when it has")
		}
	}
}

// CheckRemote refuses a serial port that a caller over TCP gives, unless this machine lists it. Else it could have deckd open
// any file. No other kind opens its address as a file, and their scans take a network or a radio, so none may run here.
func (d *Devices) CheckRemote(ctx context.Context, kind deck.DeviceKind, address string) error {
	if address = strings.TrimSpace(address); kind != deck.SerialDevice || !isPath(address) {
		return nil
	}
	found, err := d.Scan(ctx, kind)
	if slices.ContainsFunc(found, func(each deck.FoundDevice) bool { return each.Address == address }) {
		return nil
	}
	if deck.CodeOf(err) == deck.Conflict {
		return err
	}
	return deck.Errorf(deck.Forbidden, "from here a port must be one that the scan lists; on deckd's machine, `deckctl devices add` takes any")
}

// isPath is true of each serial address but SCHEME:REST.
func isPath(address string) bool {
	scheme, _, cut := strings.Cut(address, ":")
	return address != "" && (!cut || len(scheme) < 2 || strings.ContainsAny(scheme, `/\.`))
}

// Scan looks once for devices of a kind.
func (d *Devices) Scan(ctx context.Context, kind deck.DeviceKind) ([]deck.FoundDevice, error) {
	driver, err := d.driver(kind)
	if err = cmp.Or(err, d.forbids(kind, "")); err != nil {
		return nil, err
	}
	scanner, scans := driver.(Scanner)
	if !scans {
		return nil, deck.Errorf(deck.Invalid, "a %s calls deckd by itself, so there is nothing to scan for; add it with `deckctl devices add %s`", kind, kind)
	}
	ctx, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	found, err := scanner.Scan(ctx)
	for i := range found {
		found[i].Kind, found[i].Label, found[i].Added = kind, deck.Line(found[i].Label, deck.NameLimit), d.at(kind, found[i].Address).Name
	}
	return append([]deck.FoundDevice{}, found...), err
}
