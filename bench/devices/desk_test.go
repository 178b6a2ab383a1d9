package devices_test

import (
	"context"
	"fmt"
	"image/png"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store/storetest"
)

func TestDeckctlLooksAfterHardware(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	deckd := l.Deckd()
	says := func(want string, args ...string) {
		t.Helper()
		l.Eventually(func() error {
			result := l.Run("deckctl", args...)
			return lab.Unless(strings.Contains(result.Stdout, want), "%v lacks %q: %s", args, want, result)
		})
	}
	says("`deckctl devices admit 'my keys'` lets it answer", "devices", "add", "streamdeck", "--name", "my keys")
	says("my keys: deckd's plugin has not called", "devices")
	says("my keys: deckd's plugin has not called", "doctor")
	if report := l.Run("deckctl", "doctor", "--json").Stdout; !strings.Contains(report, "device_down") || strings.Contains(report, "my keys") {
		t.Errorf("the report is %s", report)
	}
	says("with scope answer", "devices", "admit", "MY KEYS")
	says("is free for 5m", "devices", "release", "my keys", "--for", "5m")
	l.WantRefused("released", "devices", "test", "my keys")
	l.WantRefused("view, answer or act", "devices", "scope", "my keys", "admin")
	l.WantRefused("nor has any desk hardware", "devices", "admit", "nobody")

	if added := lab.JSON[deck.AddedDevice](l, "devices", "add", "eink", "800x480", "--json"); added.ID == "" || added.Token == "" {
		t.Errorf("it added %+v", added)
	}
	l.WantRefused("a reader only views", "devices", "admit", "eink")
	l.Deckctl("devices", "set", "eink", "--address", "400x300")
	l.Deckctl("devices", "preview", "eink", "-o", "eink.png")
	if size, err := png.DecodeConfig(strings.NewReader(l.Read("eink.png"))); err != nil || size.Width != 400 {
		t.Errorf("the preview is %+v (%v)", size, err)
	}
	l.WantRefused("--force", "devices", "preview", "eink", "-o", "eink.png")
	for _, usage := range []string{"add toaster", "add pixoo host --brightness 0", "scan", "set eink", "preview eink", "release eink --for 2h"} {
		if result := l.Run("deckctl", strings.Fields("devices "+usage)...); result.Code != 2 {
			t.Errorf("%s: %s", usage, result)
		}
	}

	admin := client.Remote(deckd.URL, lab.Call(l, ops.CreateToken, ops.NewToken{Name: "page", Scope: deck.ScopeAdmin}).Token)
	l.Write("notes", "mine")
	_, added := client.Call(t.Context(), admin, ops.AddHardware, ops.NewHardware{Kind: deck.SerialDevice, Address: l.Path("notes")})
	l.Deckctl("devices", "add", "serial", deck.WifiAddress+"knob")
	_, moved := client.Call(t.Context(), admin, ops.SetHardware, ops.HardwareChange{DeviceRef: ops.DeviceRef{ID: "serial"}, Address: l.Path("notes")})
	if deck.CodeOf(added) != deck.Forbidden || deck.CodeOf(moved) != deck.Forbidden {
		t.Errorf("a path over TCP got %v and %v", added, moved)
	}
}

// deskApprove is a key pad on one deckd that approves a request of a worker's.
func deskApprove(hub, worker *lab.Lab) {
	hub.T.Helper()
	ctx, cancel := context.WithCancel(hub.T.Context())
	defer cancel()
	var pad *client.Keys
	hub.Eventually(func() (err error) {
		pad, err = hub.Client.PlugKeys(ctx, ops.KeyPlugin{Kind: deck.StreamDeckDevice})
		return err
	})
	defer pad.Close()
	hub.Must(pad.Tell(ctx, deck.KeyEvent{Change: deck.KeysPlaced, Keys: []deck.PlacedKey{{ID: "text", Role: deck.RequestKey}, {ID: "yes", Role: deck.ApproveKey, Row: 1}}}))
	go func() {
		for frame, err := pad.Next(ctx); err == nil; frame, err = pad.Next(ctx) {
			if frame.Refused == "" {
				_ = pad.Tell(ctx, deck.KeyEvent{Change: deck.KeysDrawn}) // The next read fails too.
			}
		}
	}()
	hook := worker.StartHook(payload.NewSession(worker.Work, worker.ClaudeDir).Shell("make").Ask())
	request, pressed := hub.AwaitRequest(), time.Time{}
	hub.Eventually(func() error {
		if time.Since(pressed) > 250*time.Millisecond { // A key that has just changed takes no press.
			pressed = time.Now()
			hub.Must(pad.Tell(ctx, deck.KeyEvent{Change: deck.KeyDown, Key: "yes"}))
			hub.Must(pad.Tell(ctx, deck.KeyEvent{Change: deck.KeyUp, Key: "yes"}))
		}
		return lab.Unless(hook.Exited(), "the press has not reached the worker")
	})
	if reply, by := worker.Wait(hook).Stdout, lab.Call(worker, ops.GetRequest, ops.RequestRef{ID: request.ID}).By; !strings.Contains(reply, `"allow"`) || !strings.HasPrefix(by, "streamdeck via ") {
		hub.T.Errorf("the hook has replied %q, by %q", reply, by)
	}
	lab.Await(hub, "no request", ops.ListRequests, ops.None{}, func(open []deck.Request) bool { return len(open) == 0 })
	lab.Await(hub, "the press in the audit log", ops.ListAudit, ops.AuditPage{}, func(log []deck.AuditEntry) bool {
		return slices.ContainsFunc(log, func(e deck.AuditEntry) bool {
			return e.Who == "streamdeck" && e.Target == request.ID && e.Outcome == "ok"
		})
	})
}

func TestOnlyTheLeadingReplicaDrivesAndItsPressReachesAWorker(t *testing.T) {
	t.Parallel()
	database, first, second, worker := storetest.Postgres(t), lab.New(t), lab.New(t), lab.New(t)
	first.Setenv("DECKD_DATABASE_URL", database)
	second.Setenv("DECKD_DATABASE_URL", database)
	leader, follower := first.Deckd(), second.Deckd()
	worker.Deckd()
	worker.Join(second, "rack", deck.RelayTerms{URL: follower.URL})
	second.Deckctl("devices", "add", "streamdeck")
	second.Deckctl("devices", "admit", "streamdeck")
	drives := func(l *lab.Lab) bool {
		tree, err := lab.Try(l, ops.Tree, ops.None{})
		return err == nil && strings.Contains(fmt.Sprint(tree), "streamdeck")
	}
	if !drives(first) || drives(second) {
		t.Errorf("the leader drives: %v, and the follower: %v", drives(first), drives(second))
	}
	deskApprove(first, worker)

	leader.Kill()
	second.Eventually(func() error { return lab.Unless(drives(second), "the new leader drives nothing") })
	second.Eventually(func() error {
		machines, err := lab.Try(second, ops.ListMachines, ops.None{})
		return lab.Unless(err == nil && len(machines) == 2 && machines[1].Reachable, "the machines are %+v (%v)", machines, err)
	})
	deskApprove(second, worker)
}
