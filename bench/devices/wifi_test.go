package devices_test

import (
	"bytes"
	"context"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/devices/wifisim"
	"deckd/bench/lab"
)

// wifiLab makes loopback stand for the LAN.
func wifiLab(t *testing.T) *lab.Lab {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("DECKD_TLS_ADDRESS", "127.0.0.1")
	l.Setenv("DECKD_TLS_PORT", "0")
	l.Setenv("DECKD_TLS_PANEL_PORT", "0")
	return l
}

func wifiAwaitLink(l *lab.Lab, name, what string, condition func(deck.Device) bool) (found deck.Device) {
	l.T.Helper()
	lab.Await(l, what, ops.ListDevices, ops.None{}, func(devices []deck.Device) bool {
		for _, device := range devices {
			if device.Name == name {
				found = device
				return device.Link != nil && condition(device)
			}
		}
		return false
	})
	return found
}

func wifiAwait(l *lab.Lab, board *wifisim.Board, what string, condition func(wifisim.Flash) bool) {
	l.T.Helper()
	l.Eventually(func() error { return lab.Unless(condition(board.Flash()), "the board lacks %s", what) })
}

func wifiCable(l *lab.Lab, link string) (cable *os.File, unplug func()) {
	cable, port, err := pty.Open()
	l.Must(err)
	_, err = term.MakeRaw(int(port.Fd()))
	l.Must(err)
	l.Must(os.Symlink(port.Name(), link))
	unplug = func() {
		_, _ = os.Remove(link), cable.Close()
		_, _ = port.WriteString("\n") // The close takes effect once the board's read has returned.
		_ = port.Close()
	}
	l.T.Cleanup(unplug)
	return cable, unplug
}

func wifiPlug(l *lab.Lab, name string, board *wifisim.Board) (unplug func()) {
	link := l.Path(name + ".port") // Another test may get the pty's own name next.
	cable, unplug := wifiCable(l, link)
	l.Deckctl("devices", "add", "serial", link, "--name", name)
	go board.Talk(cable)
	wifiAwaitLink(l, name, "the greeting", func(d deck.Device) bool { return d.Connected })
	return unplug
}

func wifiSet(l *lab.Lab, name, password string) lab.Result {
	command := l.Command("deckctl", "devices", "wifi", name, "--ssid", wifisim.SSID)
	command.Stdin = strings.NewReader("\ufeff" + password + "\r\n")
	return l.Wait(l.Start(command))
}

// wifiKeepCalling yields why deckd has refused the board.
func wifiKeepCalling(board *wifisim.Board) <-chan error {
	refused := make(chan error, 1)
	go func() {
		for {
			if err := board.Call(""); err != nil {
				refused <- err
				return
			}
		}
	}()
	return refused
}

func TestABoardMovesFromItsCableToWifiAndIsUpdated(t *testing.T) {
	l := wifiLab(t)
	daemon := l.Deckd()
	board := wifisim.New("AA:01")
	board.MaxFrame = 512
	unplug := wifiPlug(l, "tile", board)
	wifiAwait(l, board, "a refusal before it is admitted", func(f wifisim.Flash) bool { return f.Refusal == http.StatusForbidden })
	l.Deckctl("devices", "admit", "tile")
	wifiAwait(l, board, "a refusal before deckd is exposed", func(f wifisim.Flash) bool { return f.Refusal == http.StatusServiceUnavailable })
	if l.Deckctl("expose", "lan"); lab.Call(l, ops.GetReach, ops.None{}).PanelURL != "" {
		t.Error("the port is open with no certificate")
	}
	if result := wifiSet(l, "tile", "a wrong password"); result.Code != 1 || !strings.Contains(result.Stderr, "refused the password") {
		t.Error(result)
	}
	wifiAwait(l, board, "a certificate", func(f wifisim.Flash) bool { return f.Serial != "" })
	if result := wifiSet(l, "tile", wifisim.Password); !strings.Contains(result.Stdout, "once its cable is out") || board.Flash().SSID != wifisim.SSID {
		t.Error(result)
	}
	l.Deckctl("devices", "set", "tile", "--orientation", "landscape")
	wifiAwait(l, board, "its orientation", func(f wifisim.Flash) bool { return f.Orientation == 2 })

	unplug()
	wifiAwaitLink(l, "tile", "the cable to go", func(d deck.Device) bool { return !d.Connected })
	refused := wifiKeepCalling(board)
	if device := wifiAwaitLink(l, "tile", "Wi-Fi", func(d deck.Device) bool { return d.Connected && d.Link.Via == "Wi-Fi 127.0.0.1" }); device.Scope != deck.ScopeAnswer {
		t.Errorf("its scope is %s", device.Scope)
	}
	for path, want := range map[string]int{"/v1/sessions": http.StatusUnauthorized, "/v1/firmware/tile/2.0": http.StatusNotFound} {
		if got, err := board.Status(path); got != want {
			t.Errorf("%s: %d, %v", path, got, err)
		}
	}
	if result := wifiSet(l, "tile", wifisim.Password); !strings.Contains(result.Stderr, "only over the cable") {
		t.Error(result)
	}

	image := make([]byte, deck.MaxPartBytes+4321)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	l.Write("app.bin", string(image))
	ota := []string{"devices", "ota", "tile", "--firmware", l.Path("app.bin"), "--version", "2.0"}
	l.WantRefused("another board", append(ota, "--board", "knob")...)
	board.Spoil(0, true)
	l.WantRefused("the digest differs", ota...)
	board.Spoil(len(image)/2, false)
	l.Deckctl(ota...)
	if f := board.Flash(); !bytes.Equal(f.Slot, image) || f.Firmware != "2.0" || len(f.Ranges) != 2 || f.Ranges[1] < len(image)/2 {
		t.Errorf("it runs %s, with %d bytes from the offsets %v", f.Firmware, len(f.Slot), f.Ranges)
	}

	l.Deckctl("devices", "revoke", "tile")
	l.Eventually(func() error { return lab.Unless(len(refused) > 0, "the board is still let in") })
	lab.Await(l, "the port to close", ops.GetReach, ops.None{}, func(r deck.Reach) bool { return r.PanelURL == "" })
	told := l.Deckctl("audit", "--json")
	l.Must(daemon.Stop())
	told += daemon.Stdout() + daemon.Stderr()
	l.Must(filepath.WalkDir(l.Getenv("DECKD_HOME"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			told += l.Read(path)
		}
		return err
	}))
	if !strings.Contains(told, "setBoardWifi") || strings.Contains(told, wifisim.Password) || strings.Contains(told, "a wrong password") {
		t.Error("the audit lacks the call, or a password was kept")
	}
}

func TestTheNextBoardOnAPortLeavesTheOneOnWifiAlone(t *testing.T) {
	l := wifiLab(t)
	daemon := l.Deckd()
	l.Deckctl("expose", "lan")
	first, next := wifisim.New("AA:06"), wifisim.New("AA:07")
	unplug := wifiPlug(l, "first", first)
	l.Deckctl("devices", "admit", "first")
	wifiAwait(l, first, "a certificate", func(f wifisim.Flash) bool { return f.Serial != "" })
	unplug()
	l.Must(daemon.Stop()) // The certificate outlasts it, and the next deckd opens the port at once.
	cable, _ := wifiCable(l, l.Path("first.port"))
	l.Deckd()
	onWifi := func(d deck.Device) bool {
		return d.Connected && d.Link.Identity == "AA:06" && d.Scope == deck.ScopeAnswer
	}
	call := func() {
		address := strings.TrimPrefix(lab.Await(l, "the port for boards", ops.GetReach, ops.None{}, func(r deck.Reach) bool { return r.PanelURL != "" }).PanelURL, "https://")
		calling, stop := context.WithCancel(t.Context())
		defer stop()
		go func() {
			for deck.Sleep(calling, 20*time.Millisecond) && calling.Err() == nil {
				_ = first.Call(address) // A board also calls again after a link that ends at once.
			}
		}()
		wifiAwaitLink(l, "first", "Wi-Fi", onWifi)
	}
	call()
	go next.Talk(cable)
	wifiAwait(l, next, "a refusal", func(f wifisim.Flash) bool { return f.Refusal == http.StatusConflict })
	device := wifiAwaitLink(l, "first", "to stay on Wi-Fi", onWifi)
	advice := strings.Fields(strings.Split(device.Link.Note, "`")[1])
	l.Deckctl(advice[1:]...)
	l.Deckctl("devices", "add", "serial", l.Path("first.port"), "--name", "next")
	wifiAwaitLink(l, "first", "a new link", func(d deck.Device) bool { return !d.Connected })
	call()
}

func TestABoardGetsItsNetworkByImprov(t *testing.T) {
	l := wifiLab(t)
	l.Deckd("--loopback")
	board := wifisim.New("AA:02")
	board.ImprovOnly = true
	wifiPlug(l, "plug", board)
	if result := wifiSet(l, "plug", "a wrong password"); !strings.Contains(result.Stderr, "could not join") {
		t.Error(result)
	}
	if result := wifiSet(l, "plug", wifisim.Password); !strings.Contains(result.Stdout, "no certificate") || board.Flash().SSID != wifisim.SSID {
		t.Error(result)
	}
	// The frame that follows an Improv packet is not lost.
	l.Deckctl("devices", "set", "plug", "--orientation", "portrait")
	wifiAwait(l, board, "its orientation", func(f wifisim.Flash) bool { return f.Orientation == 1 })
	l.WantRefused("--loopback", "devices", "adopt", "127.0.0.1")
}

func TestOneBoardIsAdoptedFromItsAddress(t *testing.T) {
	l := wifiLab(t)
	l.Deckd()
	l.WantRefused("expose lan", "devices", "adopt", "127.0.0.1")
	l.Deckctl("expose", "lan")
	window := func(address, name string) (*lab.Process, string) {
		process := l.Start(l.Command("deckctl", "devices", "adopt", address, "--name", name))
		wifiAwaitLink(l, name, "the window", func(deck.Device) bool { return true })
		return process, strings.TrimPrefix(lab.Call(l, ops.GetReach, ops.None{}).PanelURL, "https://")
	}
	board := wifisim.New("AA:03")
	elsewhere, port := window("127.0.0.2", "other")
	if board.Call(port) == nil {
		t.Error("a board at another address got in")
	}
	adopting, port := window("127.0.0.1", "shelf")
	l.Eventually(func() error {
		err := board.Call(port)
		return lab.Unless(board.Flash().Serial != "", "no certificate: %v", err)
	})
	if result := l.Wait(adopting); !strings.Contains(result.Stdout, "Adopted AA:03 as shelf") {
		t.Fatal(result)
	}
	if wifisim.New("AA:04").Call(port) == nil {
		t.Error("a second board got in")
	}
	elsewhere.Kill()
	lab.Await(l, "the other window to close", ops.ListDevices, ops.None{}, func(devices []deck.Device) bool { return len(devices) == 1 })

	board.ID = "AA:05"
	if l.Must(board.Call("")); board.Flash().Refusal != http.StatusForbidden {
		t.Error("the certificate served for another id")
	}
	board.ID = "AA:03"
	l.Deckctl("devices", "set", "shelf", "--orientation", "portrait")
	seen := board.Flash().Snapshots
	wifiKeepCalling(board)
	wifiAwait(l, board, "a view, turned as was saved", func(f wifisim.Flash) bool { return f.Snapshots > seen && f.Scope == 1 && f.Orientation == 1 })
	l.Deckctl("devices", "admit", "shelf")
	wifiAwait(l, board, "its scope", func(f wifisim.Flash) bool { return f.Scope == 2 })
}
