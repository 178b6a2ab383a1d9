package decklink

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
)

// sysfs lays ports out as Linux does, from their names and serial numbers.
func sysfs(t *testing.T, numbers map[string]string) func() []usbPort {
	root := t.TempDir()
	for name, number := range numbers {
		usb, class := filepath.Join(root, "usb", name), filepath.Join(root, "tty", name)
		port := filepath.Join(usb, "1.0")
		if strings.HasPrefix(name, "ttyUSB") {
			port = filepath.Join(port, name)
		}
		err := errors.Join(os.MkdirAll(port, 0o700), os.MkdirAll(class, 0o700), os.Symlink(port, filepath.Join(class, "device")))
		for file, text := range map[string]string{"idVendor": "303a", "idProduct": "1001", "product": "Knob", "serial": number, "1.0/bInterfaceNumber": "00"} {
			err = errors.Join(err, os.WriteFile(filepath.Join(usb, file), []byte(text+"\n"), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return func() []usbPort { return usbPortsIn(filepath.Join(root, "tty")) }
}

func TestOnlyASerialNumberOfItsOwnIdentifiesAPort(t *testing.T) {
	got := sysfs(t, map[string]string{"ttyACM0": "A1", "ttyUSB0": "B2", "ttyUSB1": "0001", "ttyUSB2": "", "ttyS0": "C3"})()
	const label = "Knob 303a:1001"
	want := []usbPort{{"/dev/ttyACM0", label, "303a:1001:A1:00"}, {"/dev/ttyUSB0", label, "303a:1001:B2:00"}, {"/dev/ttyUSB1", label, ""}, {"/dev/ttyUSB2", label, ""}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestABoardIsFollowedToItsPortsNewName(t *testing.T) {
	for name, c := range map[string]struct {
		address string
		numbers map[string]string
		want    string
	}{
		"as it was":            {"/dev/ttyACM0", map[string]string{"ttyACM0": "A1"}, "/dev/ttyACM0"},
		"swapped with another": {"/dev/ttyACM0", map[string]string{"ttyACM0": "B2", "ttyACM1": "A1"}, "/dev/ttyACM1"},
		"another in its place": {"/dev/ttyACM0", map[string]string{"ttyACM0": "B2"}, "is not plugged in"},
		"beside its twin":      {"/dev/ttyACM0", map[string]string{"ttyACM0": "A1", "ttyACM1": "A1"}, "/dev/ttyACM0"},
		"twins elsewhere":      {"/dev/ttyACM0", map[string]string{"ttyACM1": "A1", "ttyACM2": "A1"}, "2 ports"},
		"given a new address":  {"/dev/ttyUSB5", map[string]string{"ttyACM0": "A1"}, "/dev/ttyUSB5"},
	} {
		path, err := locate(deck.Hardware{Address: c.address, Notes: map[string]string{usbNote: "/dev/ttyACM0 303a:1001:A1:00"}}, sysfs(t, c.numbers))
		if err == nil && path != c.want || err != nil && (strings.HasPrefix(c.want, "/") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q, %v", name, path, err)
		}
	}
}
