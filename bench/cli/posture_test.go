package cli

import (
	"path/filepath"
	"testing"

	"deckd/api/ops"
	"deckd/bench/lab"
)

func TestSetupBakesPosturesUntilTheyAreTurnedOff(t *testing.T) {
	m := newSystemdMachine(t)
	want := func(loopback, local bool) {
		t.Helper()
		if status := lab.Call(m.Lab, ops.Status, ops.None{}); status.Loopback != loopback || status.Local != local {
			t.Errorf("got %+v", status)
		}
	}
	contains(t, m.Deckctl("setup", "--yes", "--loopback", "--local"), "--loopback, --local")
	want(true, true)
	contains(t, m.Deckctl("setup"), "Already set up")
	m.Deckctl("setup", "--yes", "--local=false")
	want(true, false)

	m.Write(filepath.Join(m.Dir, "no-bus"), "")
	m.Deckctl("daemon", "restart") // Without its manager.
	want(true, false)
	contains(t, exits(m.Lab, 1, "setup", "--yes", "--local"), "nothing was changed", "config.toml")
}
