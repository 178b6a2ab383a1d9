package decklink

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.bug.st/serial"

	"deckd/actors/deck"
)

// usbNote holds an address and the identity of the USB device that greeted there.
const usbNote = "usb"

type usbPort struct {
	path, label string
	identity    string // empty unless it tells this device from others of its make
}

func usbPorts() []usbPort { return usbPortsIn("/sys/class/tty") }

// usbPortsIn reads Linux's sysfs, because the serial library's list opens ports there.
func usbPortsIn(class string) (ports []usbPort) {
	links, _ := filepath.Glob(filepath.Join(class, "tty[AU][CS][MB]*", "device"))
	for _, link := range links {
		dir, _ := filepath.EvalSymlinks(link)
		read := func(name string) string {
			text, _ := os.ReadFile(filepath.Join(dir, name)) // A device has only some of them.
			return strings.TrimSpace(string(text))
		}
		if read("bInterfaceNumber") == "" { // A converter's port is one level below its interface.
			dir = filepath.Dir(dir)
		}
		model, number := read("../idVendor")+":"+read("../idProduct"), read("../serial")
		port := usbPort{path: "/dev/" + filepath.Base(filepath.Dir(link)), label: strings.TrimSpace(read("../product") + " " + model)}
		if len(strings.TrimLeft(number, "0")) > 1 { // Whole series of converters are numbered 0001.
			port.identity = model + ":" + number + ":" + read("bInterfaceNumber")
		}
		ports = append(ports, port)
	}
	return ports
}

// locate follows a board to its port's new name, and keeps off another device that has taken the old one.
func locate(hardware deck.Hardware, list func() []usbPort) (string, error) {
	identity, known := strings.CutPrefix(hardware.Notes[usbNote], hardware.Address+" ")
	if !known {
		return hardware.Address, nil
	}
	same := slices.DeleteFunc(list(), func(port usbPort) bool { return port.identity != identity })
	switch {
	case len(same) == 1:
		return same[0].path, nil
	case slices.ContainsFunc(same, func(port usbPort) bool { return port.path == hardware.Address }):
		return hardware.Address, nil
	case len(same) > 1:
		return "", fmt.Errorf("%d ports have the USB serial number of the board that was on %s", len(same), hardware.Address)
	}
	return "", fmt.Errorf("the board that was on %s is not plugged in; to use another there, revoke this one and add that", hardware.Address)
}

// rememberUSB leaves alone an address that is a link, since that already says which board is meant.
func (p *Port) rememberUSB(ctx context.Context, path string) {
	if path != p.Link.Device().Hardware.Address {
		return
	}
	for _, port := range usbPorts() {
		if port.path == path && port.identity != "" {
			_ = p.Link.Remember(ctx, usbNote, path+" "+port.identity) // The next greeting tries again.
		}
	}
}

// Scan lists serial ports, on Linux those on USB. It opens none.
func (*Driver) Scan(context.Context) (found []deck.FoundDevice, err error) {
	if runtime.GOOS == "linux" {
		for _, port := range usbPorts() {
			found = append(found, deck.FoundDevice{Address: port.path, Label: port.label})
		}
		return found, nil
	}
	names, err := serial.GetPortsList()
	for _, name := range names {
		if !strings.HasPrefix(name, "/dev/tty.") { // macOS has each port twice, and this one waits for a carrier.
			found = append(found, deck.FoundDevice{Address: name})
		}
	}
	return found, err
}
