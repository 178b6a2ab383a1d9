package devices_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/devices/readersim"
	"deckd/bench/lab"
)

// androidLab has the stand-in for adb on its PATH. file names what lies beside that.
func androidLab(t *testing.T) (l *lab.Lab, file func(string) string) {
	l, dir := lab.New(t), t.TempDir()
	file = func(name string) string { return filepath.Join(dir, name) }
	l.Must(os.WriteFile(file("script"), []byte(readersim.ADB), 0o600))
	// A child makes the program, so that no fork of this process holds it open for writing.
	if copied := l.Run("/bin/sh", "-c", `cd "$0" && cp script adb && chmod +x adb && : > reverse && : > news`, dir); copied.Code != 0 {
		t.Fatal(copied)
	}
	l.Setenv("PATH", dir+":"+l.Getenv("PATH"))
	return l, file
}

func TestAndroidOnACableSearchesNoNetworkAndLeavesNoTunnel(t *testing.T) {
	t.Parallel()
	l, file := androidLab(t)
	l.Write(file("devices"), "R5CT20ABC device\n")
	l.Write(file("browserless"), "")
	l.Deckd()
	l.Deckctl("devices", "add", "android", "R5CT20ABC")
	panelsAwait(l, "android", deck.LinkUp, "")
	l.Start(l.Command("deckctl", "devices", "test", "android"))
	l.Eventually(func() error {
		return lab.Unless(strings.Contains(l.Read(file("calls")), "am start"), "no page was asked for")
	})
	l.Deckctl("devices", "revoke", "android")
	l.Eventually(func() error { return lab.Unless(l.Read(file("reverse")) == "", "the tunnel stands") })
	if calls := l.Read(file("calls")); strings.Contains(calls, "mdns= ") {
		t.Errorf("adb's server may search the network:\n%s", calls)
	}
}

func TestAndroidTunnelIsKeptAndGainsNothing(t *testing.T) {
	t.Parallel()
	l, file := androidLab(t)
	news := ""
	plug := func(state string) {
		l.Must(os.WriteFile(file("next"), []byte("192.0.2.7:5555         device product:p model:Far device:d transport_id:1\n"+state), 0o600))
		l.Must(os.Rename(file("next"), file("devices")))
		news += "change\n"
		l.Must(os.WriteFile(file("news"), []byte(news), 0o600))
	}
	const ready = "R5CT20ABC              device usb:1-2 product:p model:SM_X200 device:d transport_id:2\n"
	await := func(state deck.LinkState, why string) {
		t.Helper()
		readersLink(l, "tablet", string(state)+" "+why, func(h deck.LinkHealth) bool { return h.State == state && strings.Contains(h.Error, why) })
	}
	plug("R5CT20ABC              unauthorized usb:1-2 transport_id:2\n")
	daemon := l.Deckd("--loopback")
	port := daemon.URL[strings.LastIndexByte(daemon.URL, ':')+1:]

	if _, err := lab.Try(l, ops.AddHardware, ops.NewHardware{Kind: deck.AndroidDevice, Address: "-a"}); deck.CodeOf(err) != deck.Invalid {
		t.Errorf("a flag for a serial number: %v", err)
	}
	lab.Call(l, ops.AddHardware, ops.NewHardware{Kind: deck.AndroidDevice, Name: "far", Address: "192.0.2.7:5555"})
	readersLink(l, "far", "off", func(h deck.LinkHealth) bool { return h.State == deck.LinkOff })
	if lab.Call(l, ops.AddHardware, ops.NewHardware{Kind: deck.AndroidDevice, Name: "tablet", Address: "R5CT20ABC"}).Token != "" {
		t.Error("the cable came with a token")
	}
	await(deck.LinkWaiting, "allow USB debugging")
	plug(ready)
	await(deck.LinkUp, "")
	if found := lab.Call(l, ops.ScanHardware, ops.HardwareScan{Kind: deck.AndroidDevice}); len(found) != 1 || found[0].Label != "SM X200" || found[0].Added != "tablet" {
		t.Errorf("scan: %+v", found)
	}

	// A replug loses the tunnel, and so does the end of adb's server.
	plug("")
	await(deck.LinkWaiting, "not plugged in")
	l.Must(os.Truncate(file("reverse"), 0))
	plug(ready)
	await(deck.LinkUp, "")
	before, drops := l.Read(file("reverse")), readersLink(l, "tablet", "up", func(h deck.LinkHealth) bool { return h.State == deck.LinkUp }).Drops
	l.Must(os.WriteFile(file("news"), []byte("quit\n"), 0o600))
	readersLink(l, "tablet", "up again", func(h deck.LinkHealth) bool { return h.State == deck.LinkUp && h.Drops > drops })
	mapping := strings.Fields(l.Read(file("reverse")))
	if !strings.Contains(before, "tcp:"+port) || len(mapping) != 3 || mapping[1] != "tcp:"+port {
		t.Fatalf("tunnels %q, then %q", before, mapping)
	}

	send := func(base, method, path, body string) int {
		request, err := http.NewRequestWithContext(t.Context(), method, base+path, strings.NewReader(body))
		l.Must(err)
		request.Host, request.Close = "localhost:"+port, true
		request.Header.Set("Origin", "http://localhost:"+port)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	tunnel := "http://127.0.0.1:" + strings.TrimPrefix(mapping[2], "tcp:")
	login := func(base string) int {
		_, code, _ := strings.Cut(lab.Call(l, ops.CreateLogin, ops.NewLogin{SameUser: true}).URL, "#login=")
		return send(base, "POST", ops.RedeemLogin.Path, `{"code":"`+code+`"}`)
	}
	if read, there, here := send(tunnel, "GET", "/v1/sessions", ""), login(tunnel), login(daemon.URL); read != 401 || there != 401 || here != 200 {
		t.Errorf("without a token %d; this user's login link %d in the tunnel and %d outside", read, there, here)
	}
	pairing := lab.Call(l, ops.OpenPairing, deck.PairingTerms{})
	if status := send(tunnel, "POST", ops.Pair.Path, `{"code":"`+pairing.Code+`"}`); status != 200 {
		t.Errorf("pairing gave %d", status)
	}

	lab.Call(l, ops.TestHardware, ops.DeviceRef{ID: "tablet"})
	l.Deckctl("devices", "revoke", "tablet")
	l.Eventually(func() error { return lab.Unless(l.Read(file("reverse")) == "", "the tunnel stands") })
	if status := send(tunnel, "GET", "/v1/health", ""); status != 0 {
		t.Errorf("the tunnel's port still answers %d", status)
	}
	if calls := l.Read(file("calls")); strings.Contains(calls, "192.0.2.7") || !strings.Contains(calls, "-d 'http://localhost:"+port+"/#/panel'") {
		t.Errorf("calls:\n%s", calls)
	}
}
