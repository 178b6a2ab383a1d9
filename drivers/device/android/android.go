// Package android keeps `adb reverse` alive, so that the browser of a phone or tablet on USB reaches deckd.
package android

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/paint"
	"deckd/actors/device/scene"
)

const (
	// adb tells of devices, but not of a tunnel that another program removes.
	recheck   = time.Minute
	undoTime  = 2 * time.Second
	maxSerial = 128
)

// Driver is the kind android, whose address is a serial number as adb lists it.
type Driver struct {
	Port     string  // that of deckd on the device
	Tunnels  Tunnels // takes what the devices send
	Loopback bool

	discovers bool // only for a device that was added by the name it announces
}

// Check implements device.Driver.
func (Driver) Check(hardware deck.Hardware) (string, error) {
	serial := strings.TrimSpace(hardware.Address)
	if serial == "" || serial[0] == '-' || len(serial) > maxSerial || strings.ContainsFunc(serial, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", deck.Errorf(deck.Invalid, "an android's address is its serial number, which `deckctl devices scan android` shows")
	}
	if hardware.HardwareSettings != (deck.HardwareSettings{}) {
		return "", deck.Errorf(deck.Invalid, "an android has no setting but its serial number")
	}
	return serial, nil
}

// LeavesMachine is true of HOST:PORT and of the names that wireless debugging announces.
func (Driver) LeavesMachine(serial string) bool {
	return strings.Contains(serial, ":") || announced(serial)
}

func announced(serial string) bool { return strings.Contains(serial, "._tcp") }

// Scan lists what adb knows.
func (d Driver) Scan(ctx context.Context) (found []deck.FoundDevice, err error) {
	all, err := d.list(ctx)
	for _, a := range all {
		if d.Loopback && d.LeavesMachine(a.serial) {
			continue
		}
		if why := a.hindrance(); why != nil {
			a.model = why.Error()
		}
		found = append(found, deck.FoundDevice{Address: a.serial, Label: a.model})
	}
	return found, err
}

// Open implements device.Driver.
func (d Driver) Open(link *device.Link) device.Port { return &port{Driver: d, link: link} }

type port struct {
	Driver
	link   *device.Link
	tested *scene.Scene
	stands bool // the tunnel, when last seen
}

// mapping is a tunnel in adb's words.
type mapping struct{ serial, remote, local string }

func (p *port) panelURL() string { return "http://localhost:" + p.Port + "/#/panel" }

func (p *port) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	local, broken, err := p.Tunnels.open(ctx)
	if err != nil {
		return err
	}
	m := mapping{p.link.Device().Hardware.Address, "tcp:" + p.Port, "tcp:" + local}
	p.discovers, p.stands = announced(m.serial), false
	defer p.undo(context.WithoutCancel(ctx), m)
	if err := p.keep(ctx, m); err != nil { // This starts adb's server, under a deadline.
		return err
	}
	// The tracker's output only prompts a look, so that its framing, which Windows' line ends break, does not matter.
	news, ended := make(signal, 1), make(chan struct{})
	tracker := p.command(ctx, "track-devices")
	tracker.Stdout = news
	if err := tracker.Start(); err != nil {
		return fmt.Errorf("start adb: %w", err)
	}
	go func() {
		_ = tracker.Wait() // It ends with adb's server, whatever its status.
		close(ended)
	}()
	defer func() { cancel(); <-ended }()
	ticker := time.NewTicker(recheck)
	defer ticker.Stop()
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case err = <-broken:
		case <-ended:
			err = errors.New("adb's server has stopped")
		case <-news:
			err = p.keep(ctx, m)
		case <-ticker.C:
			err = p.keep(ctx, m)
		case <-p.link.Changed():
			err = p.test(ctx, m)
		}
	}
	return err
}

// keep makes the tunnel if the device is there and lacks it, as after a reboot or a replug.
func (p *port) keep(ctx context.Context, m mapping) error {
	all, err := p.list(ctx)
	if err != nil {
		return err
	}
	var ours attached
	if i := slices.IndexFunc(all, func(a attached) bool { return a.serial == m.serial }); i >= 0 {
		ours = all[i]
	}
	if why := ours.hindrance(); why != nil {
		p.stands = false
		p.link.Waiting(why)
		return nil
	}
	p.stands = true // Also if ctx ends a call that has done its work.
	mapped, err := p.mapped(ctx, m)
	if err == nil && !mapped {
		_, err = p.call(ctx, "-s", m.serial, "reverse", m.remote, m.local)
	}
	if err != nil {
		return err
	}
	p.link.Say("open " + p.panelURL() + " on it")
	return p.link.Up(ctx, deck.Peer{Model: ours.model, Via: "adb reverse " + m.remote + " " + m.local})
}

func (p *port) mapped(ctx context.Context, m mapping) (bool, error) {
	rows, err := p.call(ctx, "-s", m.serial, "reverse", "--list")
	return strings.Contains(strings.Join(strings.Fields(rows), " ")+" ", " "+m.remote+" "+m.local+" "), err
}

// undo leaves a tunnel that is not ours. If it fails, the tunnel leads to a closed port.
func (p *port) undo(ctx context.Context, m mapping) {
	if !p.stands {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, undoTime)
	defer cancel()
	if mapped, _ := p.mapped(ctx, m); mapped {
		_, _ = p.call(ctx, "-s", m.serial, "reverse", "--remove", m.remote)
	}
}

// test opens the panel view in the device's browser, since deckd draws nothing there itself.
func (p *port) test(ctx context.Context, m mapping) error {
	shown := p.link.Sample()
	if shown == nil || shown == p.tested {
		return nil
	}
	p.tested = shown
	if err := p.keep(ctx, m); err != nil || p.link.Health().State != deck.LinkUp {
		return err
	}
	said, err := p.call(ctx, "-s", m.serial, "shell", "am start -a android.intent.action.VIEW -d '"+p.panelURL()+"'")
	if err == nil && strings.Contains(said, "Error") { // Before Android 7, a shell's status is always 0.
		err = errors.New(deck.LastLine(said, deck.SummaryLimit))
	}
	if err != nil {
		p.link.Waiting(fmt.Errorf("the tunnel stands, but no browser opened: %w", err))
		return nil
	}
	p.link.Say("test: its browser was told to open " + p.panelURL())
	p.link.Shown(shown, 0)
	return nil
}

// Preview says where to go, since deckd cannot see the device's screen.
func (p *port) Preview(context.Context) (image.Image, error) {
	canvas := paint.New(480, 130, paint.Black)
	canvas.Line(image.Pt(16, 30), paint.Plain(2), paint.Grey, "Its browser shows the page at")
	canvas.Line(image.Pt(16, 70), paint.Plain(2), paint.White, p.panelURL())
	return canvas, nil
}
