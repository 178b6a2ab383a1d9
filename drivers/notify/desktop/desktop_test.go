//go:build unix

package desktop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"deckd/actors/alert"
	"deckd/actors/deck"
)

// fake leaves only the given scripts on PATH, so that no test reaches the real desktop.
func fake(t *testing.T, scripts map[string]string) (dir string) {
	dir = t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, "")
	}
	return dir
}

func TestTextStaysText(t *testing.T) {
	const record = `printf '%s|' "$@" "$ALERT_TITLE" > "$PATH/args"`
	dir := fake(t, map[string]string{"notify-send": record, "osascript": record, "powershell": record})
	for system, want := range map[string]string{
		"linux":   `--app-name=deckd|--|-e "$(x)"|&lt;b&gt;\\n &amp;||`,
		"darwin":  `end run|deckd|-e "$(x)"|<b>\n &||`,
		"windows": `::new($xml))|-e "$(x)"|`,
	} {
		err := Desktop{system}.Show(t.Context(), deck.Alert{Title: `-e "$(x)"`, Body: `<b>\n &`})
		if got, _ := os.ReadFile(filepath.Join(dir, "args")); err != nil || !strings.HasSuffix(string(got), want) || strings.Count(string(got), "$(x)") != 1 {
			t.Errorf("%s: %s, %v", system, got, err)
		}
	}
	if program := (Desktop{"linux"}).Program(); program != "" {
		t.Errorf("a machine without a display or a bus has %s", program)
	}
}

func TestWhatEachDesktopSays(t *testing.T) {
	logind := func(facts string) string {
		return `case $1 in show-user) echo 2;; *) printf '%s\n' ` + facts + `;; esac`
	}
	for name, c := range map[string]struct {
		system, variable string
		scripts          map[string]string
		want             alert.Desk
	}{
		"nothing": {"linux", "DISPLAY", nil, alert.Desk{}},
		"GNOME": {"linux", "DBUS_SESSION_BUS_ADDRESS", map[string]string{
			"busctl": `case $* in *GetIdletime) echo t 1500;; *) exit 1;; esac`, "loginctl": logind("Type=wayland LockedHint=yes IdleHint=no"),
		}, alert.Desk{Locked: true, Idle: 1500 * time.Millisecond, Measured: true}},
		"KDE": {"linux", "DBUS_SESSION_BUS_ADDRESS", map[string]string{
			"busctl": `case $* in *GetActive) echo b true;; *) exit 1;; esac`,
		}, alert.Desk{Locked: true}},
		"X11":                  {"linux", "DISPLAY", map[string]string{"xprintidle": "echo 9000"}, alert.Desk{Idle: 9 * time.Second, Measured: true}},
		"a hint never set":     {"linux", "DISPLAY", map[string]string{"loginctl": logind("Type=x11 IdleHint=no IdleSinceHint=0")}, alert.Desk{}},
		"an idle SSH terminal": {"linux", "DISPLAY", map[string]string{"loginctl": logind("Type=tty IdleHint=yes IdleSinceHint=1")}, alert.Desk{}},
		"macOS": {"darwin", "DISPLAY", map[string]string{
			"ioreg": `echo '"IOConsoleUsers" = ({"CGSSessionScreenIsLocked"=Yes})'; echo '    "HIDIdleTime" = 2000000000'`,
		}, alert.Desk{Locked: true, Idle: 2 * time.Second, Measured: true}},
	} {
		dir := fake(t, c.scripts)
		t.Setenv(c.variable, "fake")
		ioreg = filepath.Join(dir, "ioreg")
		if got := (Desktop{c.system}).Look(t.Context()); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	fake(t, map[string]string{"loginctl": logind(fmt.Sprint("Type=x11 IdleHint=yes IdleSinceHint=", time.Now().Add(-time.Hour).UnixMicro()))})
	if got := (Desktop{"linux"}).Look(t.Context()); !got.Measured || got.Idle.Truncate(time.Hour) != time.Hour {
		t.Errorf("logind: got %+v", got)
	}
}
