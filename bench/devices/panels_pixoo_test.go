package devices_test

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
	"deckd/bench/devices/pixoosim"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/device/pixoo"
)

// panelsRig is a link and a network in memory, for a simulated clock.
type panelsRig struct {
	pixoosim.Panel
	scene      atomic.Pointer[scene.Scene]
	brightness atomic.Int32
	changed    chan struct{}
	conns      chan net.Conn
	ended      chan error
	serve      func()
}

func (r *panelsRig) Device() deck.Device {
	return deck.Device{Hardware: &deck.Hardware{Address: "127.0.0.1", HardwareSettings: deck.HardwareSettings{Brightness: int(r.brightness.Load())}}}
}
func (r *panelsRig) Scene() *scene.Scene               { return r.scene.Load() }
func (r *panelsRig) Changed() <-chan struct{}          { return r.changed }
func (*panelsRig) Up(context.Context, deck.Peer) error { return nil }
func (*panelsRig) Shown(*scene.Scene, int)             {}
func (*panelsRig) Addr() net.Addr                      { return &net.TCPAddr{} }
func (r *panelsRig) Close() error                      { close(r.conns); return nil }

func (r *panelsRig) Accept() (net.Conn, error) {
	if conn, open := <-r.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// after shows a scene, if there is one, and lets simulated time pass.
func (r *panelsRig) after(wait time.Duration, s *scene.Scene) pixoosim.State {
	if s != nil {
		r.scene.Store(s)
		select {
		case r.changed <- struct{}{}:
		default:
		}
	}
	time.Sleep(wait)
	synctest.Wait()
	return r.State()
}

func panelsWithPixoo(t *testing.T, s *scene.Scene, test func(*testing.T, *panelsRig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &panelsRig{changed: make(chan struct{}, 1), conns: make(chan net.Conn), ended: make(chan error, 1)}
		r.scene.Store(s)
		server := &http.Server{Handler: &r.Panel}
		go func() { _ = server.Serve(r) }()
		port := (&pixoo.Driver{Dial: func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			r.conns <- theirs
			return ours, nil
		}}).Port(r)
		ctx, cancel := context.WithCancel(t.Context())
		r.serve = func() { go func() { r.ended <- port.Serve(ctx) }() }
		r.serve()
		test(t, r)
		cancel()
		if err := <-r.ended; err != nil || !panelsBlank(r.State().Picture) || r.State().Faults != nil {
			t.Errorf("at the end: %v, blank %v, faults %q", err, panelsBlank(r.State().Picture), r.State().Faults)
		}
		_ = server.Close()
	})
}

func panelsOnPixoo(t *testing.T, s *scene.Scene) (picture *image.RGBA) {
	panelsWithPixoo(t, s, func(_ *testing.T, r *panelsRig) { picture = r.after(0, nil).Picture })
	return picture
}

func TestPixooIsPacedAndOutlivesItsQuirks(t *testing.T) {
	t.Parallel()
	panelsWithPixoo(t, panelsScene("b"), func(t *testing.T, r *panelsRig) {
		want := func(what string, got pixoosim.State, pictures int) pixoosim.State {
			t.Helper()
			if got.Pictures != pictures {
				t.Fatalf("%s: %d pictures, want %d; faults %q", what, got.Pictures, pictures, got.Faults)
			}
			return got
		}
		want("at first", r.after(0, nil), 1)
		want("calm news waits", r.after(2400*time.Millisecond, panelsScene("d")), 1)
		want("and then comes", r.after(100*time.Millisecond, nil), 2)
		want("a request waits a second", r.after(900*time.Millisecond, panelsScene("n")), 2)
		want("and no longer", r.after(100*time.Millisecond, nil), 3)
		want("calm again", r.after(time.Minute, panelsScene("b")), 4)
		editing := panelsScene("b")
		editing.Tiles[0].Activity = deck.Editing
		calls := r.State().Calls
		if idle := want("a tool call", r.after(time.Minute, editing), 4); idle.Calls != calls+6 {
			t.Errorf("%d calls in an idle minute", idle.Calls-calls)
		}

		r.brightness.Store(30)
		want("a new brightness", r.after(0, editing), 5)
		r.Restart()
		if back := want("after a power cut", r.after(10*time.Second, nil), 6); back.Brightness != 30 || back.Picture == nil {
			t.Errorf("after a power cut, brightness %d", back.Brightness)
		}

		for why, edit := range map[string]func(*pixoosim.State){
			"did not answer in 2s":                   func(s *pixoosim.State) { s.Hung = true },
			"refused Draw/GetHttpGifId with error 1": func(s *pixoosim.State) { s.Refusing = true },
		} {
			r.Change(edit)
			if err := <-r.ended; !strings.Contains(err.Error(), why) {
				t.Errorf("%v, want %s", err, why)
			}
			r.Change(func(s *pixoosim.State) { s.Hung, s.Refusing = false, false })
			r.serve()
			r.after(time.Second, nil)
		}

		r.Change(func(s *pixoosim.State) { s.Counter, s.RunAhead = 220, 2 })
		before, boards := r.State().Pictures, []*scene.Scene{panelsScene("n"), panelsScene("nn"), panelsScene("b")}
		for i := range 400 {
			r.after(100*time.Millisecond, boards[i%3])
		}
		if storm := r.after(5*time.Second, boards[0]); storm.Resets != 1 || storm.Pictures < before+30 || !panelsCalling(storm.Picture) {
			t.Errorf("after 40 s of changes: %d resets, %d pictures", storm.Resets, storm.Pictures-before)
		}
		r.Change(func(s *pixoosim.State) { s.Counter = 251 }) // It must still go black.
	})
}

func TestPixooScanStaysNearAndKnowsAPixoo(t *testing.T) {
	t.Parallel()
	var own []netip.Prefix
	for _, text := range []string{"10.1.2.3/8", "10.1.2.3/24", "192.168.0.1/30", "192.168.9.1/32", "203.0.113.5/24", "100.64.0.1/10", "169.254.1.1/16", "fd00::1/64"} {
		own = append(own, netip.MustParsePrefix(text))
	}
	if hosts := pixoo.Neighbours(own); len(hosts) != 254 || hosts[0] != "10.1.2.1" || hosts[252] != "10.1.2.254" || hosts[253] != "192.168.0.2" || slices.Contains(hosts, "10.1.2.3") {
		t.Errorf("neighbours: %v", hosts)
	}
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	behind := new(pixoosim.Panel)
	addresses := []string{
		serve(new(pixoosim.Panel)), serve(http.NotFoundHandler()),
		serve(http.RedirectHandler("http://"+serve(behind)+"/post", http.StatusTemporaryRedirect)),
		serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"error_code":0}`)) })),
	}
	err := lab.Poll(func() error {
		found := new(pixoo.Driver).Probe(t.Context(), addresses)
		return lab.Unless(len(found) == 1 && found[0].Address == addresses[0], "found %v", found)
	})
	if err != nil || behind.State().Calls > 0 {
		t.Errorf("%v; %d calls followed a redirect", err, behind.State().Calls)
	}
	for address, want := range map[string]string{
		" HTTP://Pixoo.local:80/post": "pixoo.local", "10.0.0.8:8080": "10.0.0.8:8080", "[::1]:81": "[::1]:81",
		"": "", "a b": "", "https://x": "", "x/y": "", "u@x": "", "x:0": "", "x:70000": "", "x:": "", ":80": "", "x?y": "",
	} {
		if got, err := new(pixoo.Driver).Check(deck.Hardware{Address: address}); got != want || (err == nil) != (want != "") {
			t.Errorf("address %q: %q, %v", address, got, err)
		}
	}
}

func TestPixooFollowsTheBoard(t *testing.T) {
	t.Parallel()
	panel := new(pixoosim.Panel)
	server := httptest.NewServer(panel)
	t.Cleanup(server.Close)
	l := lab.New(t)
	l.Deckd()
	l.Deckctl("devices", "add", "pixoo", server.Listener.Addr().String(), "--brightness", "40")
	panelsAwait(l, "pixoo", deck.LinkUp, "")
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(session.Prompt("go"))
	l.StartHook(session.Shell("make").Ask())
	l.Eventually(func() error {
		state := panel.State()
		return lab.Unless(panelsCalling(state.Picture) && state.Brightness == 40, "no call; faults %q", state.Faults)
	})
	l.Deckctl("devices", "preview", "pixoo", "-o", "pixoo.png")
	if size, err := png.DecodeConfig(bytes.NewReader([]byte(l.Read("pixoo.png")))); err != nil || size.Width != 384 {
		t.Errorf("the preview: %v, %v", size, err)
	}
	l.Deckctl("devices", "revoke", "pixoo")
	l.Eventually(func() error {
		return lab.Unless(panelsBlank(panel.State().Picture), "it is still lit; faults %q", panel.State().Faults)
	})
}
