package devices_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/device/matrix"
	"deckd/actors/device/scene"
	"deckd/api/ops"
	"deckd/bench/devices/bluezsim"
	"deckd/bench/devices/idotmatrixsim"
	"deckd/bench/devices/timeboxsim"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
)

// panelsBus starts a private bus, which the lab's deckd takes for the system's.
func panelsBus(l *lab.Lab) string {
	address := "unix:path=" + filepath.Join(l.Dir, "bus")
	l.Write("bus.conf", `<busconfig><listen>`+address+`</listen><policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	bus := l.Start(l.Command(need.Program(l.T, "dbus-daemon"), "--nofork", "--print-address", "--config-file", l.Path("bus.conf")))
	l.Eventually(func() error { return lab.Unless(bus.Stdout() != "", "no bus: %s", bus.Stderr()) })
	l.Setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
	return address
}

func TestBluetoothPanelsFollowTheBoard(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	bus := panelsBus(l)
	daemon := l.Deckd()
	l.WantRefused("bluetooth service", "devices", "scan", "timebox")
	l.WantRefused("looks like", "devices", "add", "timebox", "11:75:58")

	var box, dots, speaker *bluezsim.Device
	var bluez *bluezsim.BlueZ
	start := func() {
		box, dots, speaker = timeboxsim.New("11:75:58:00:00:0A"), idotmatrixsim.New("11:75:58:00:00:0B"), timeboxsim.New("11:75:58:00:00:0C")
		speaker.Name, speaker.Characteristic = "TimeBox-mini-audio", "00002a19-0000-1000-8000-00805f9b34fb"
		var err error
		bluez, err = bluezsim.Start(bus, box, dots, speaker)
		l.Must(err)
		t.Cleanup(bluez.Stop)
	}
	await := func(what string, condition func(bluezsim.Screen) bool, panels ...*bluezsim.Device) {
		t.Helper()
		for _, panel := range panels {
			l.Eventually(func() error {
				return lab.Unless(condition(bluez.Screen(panel)), "%s: not %s; faults %q", panel.Name, what, bluez.Screen(panel).Faults)
			})
		}
	}
	calling := func(s bluezsim.Screen) bool { return s.Linked && panelsCalling(s.Picture) }
	start()
	l.Deckctl("devices", "add", "timebox", "11-75-58-00-00-0a")
	l.Deckctl("devices", "add", "idotmatrix", dots.Address, "--brightness", "1")
	await("lit", func(s bluezsim.Screen) bool { return s.Picture != nil }, box, dots)
	if screen := bluez.Screen(dots); screen.Brightness != 5 || !bytes.Equal(screen.Picture.Pix, matrix.Medium(&scene.Scene{}).Pix) {
		t.Errorf("the iDotMatrix has another picture, or brightness %d", screen.Brightness)
	}
	if patterns := bluez.Discoveries(); slices.Contains(patterns, "") {
		t.Errorf("deckd scanned unasked: %q", patterns)
	}

	scans := map[*bluezsim.Device]*lab.Process{
		box:  l.Start(l.Command("deckctl", "devices", "scan", "timebox", "--json")),
		dots: l.Start(l.Command("deckctl", "devices", "scan", "idotmatrix", "--json")),
	}
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Prompt("go"))
	l.StartHook(session.Shell("make").Ask())
	await("calling", calling, box, dots)

	bluez.Take(dots, true) // Its picture does not change, so only the signal can tell.
	panelsAwait(l, "idotmatrix", deck.LinkDown, "a phone")
	panelsAwait(l, "timebox", deck.LinkUp, "")
	bluez.Take(dots, false)
	await("back from the phone", calling, dots)

	lab.Call(l, ops.AddHardware, ops.NewHardware{Kind: deck.TimeboxDevice, Name: "speaker", Address: speaker.Address})
	panelsAwait(l, "speaker", deck.LinkDown, "another kind of device")
	l.Deckctl("devices", "revoke", "speaker")
	for panel, scan := range scans {
		if result := l.Wait(scan); strings.Count(result.Stdout, `"address"`) != 1 || !strings.Contains(result.Stdout, panel.Address) {
			t.Errorf("the scan for %s: %v", panel.Name, result)
		}
	}

	bluez.Stop()
	panelsAwait(l, "idotmatrix", deck.LinkDown, "BlueZ")
	start()
	await("back after BlueZ's restart", calling, box, dots)
	l.Deckctl("devices", "test", "timebox")

	l.Must(daemon.Stop())
	await("black and free", func(s bluezsim.Screen) bool { return panelsBlank(s.Picture) && !s.Linked && s.Faults == nil }, box, dots)
}
