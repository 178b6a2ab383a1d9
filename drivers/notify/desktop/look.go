package desktop

import (
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"deckd/actors/alert"
)

// ioreg has its full path, since a service may lack its folder on PATH.
var ioreg = "/usr/sbin/ioreg"

// Look asks the system. What it cannot learn stays unknown.
func (d Desktop) Look(ctx context.Context) (desk alert.Desk) {
	ask := func(program string, args ...string) string {
		output, _ := run(ctx, nil, program, args...) // Most desktops lack most of these.
		return output
	}
	switch d.System {
	case "", "windows":
	case "darwin":
		desk.Locked = strings.Contains(ask(ioreg, "-n", "Root", "-d", "1"), `"CGSSessionScreenIsLocked"=Yes`)
		desk.Idle, desk.Measured = spanAfter(ask(ioreg, "-r", "-c", "IOHIDSystem", "-d", "1"), `"HIDIdleTime" =`, time.Nanosecond)
	default:
		desk = lookAtLinux(ask)
	}
	return desk
}

func lookAtLinux(ask func(program string, args ...string) string) (desk alert.Desk) {
	if hasBus() {
		// Unlike gdbus, busctl can be told to start no service that is not running.
		call := func(name, path, method string) string {
			return ask("busctl", "--user", "--auto-start=no", "call", name, path, name, method)
		}
		desk.Locked = strings.HasPrefix(call("org.freedesktop.ScreenSaver", "/ScreenSaver", "GetActive"), "b true")
		desk.Idle, desk.Measured = spanAfter(call("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core", "GetIdletime"), "t ", time.Millisecond)
	}
	// Under Wayland, the X server sees only part of the input.
	if !desk.Measured && os.Getenv("DISPLAY") != "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		desk.Idle, desk.Measured = spanAfter(ask("xprintidle"), "", time.Millisecond)
	}
	session := strings.TrimSpace(ask("loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Display", "--value"))
	if session == "" {
		return desk
	}
	facts := ask("loginctl", "show-session", session, "--property=Type", "--property=LockedHint", "--property=IdleHint", "--property=IdleSinceHint")
	if !strings.Contains(facts, "Type=x11") && !strings.Contains(facts, "Type=wayland") {
		return desk
	}
	desk.Locked = desk.Locked || strings.Contains(facts, "LockedHint=yes")
	// Only a yes counts, since many desktops never set the hint.
	if since, given := spanAfter(facts, "IdleSinceHint=", time.Microsecond); given && !desk.Measured && strings.Contains(facts, "IdleHint=yes") {
		desk.Idle, desk.Measured = hintDelay+time.Since(time.Unix(0, 0).Add(since)), true
	}
	return desk
}

// hintDelay is how long a desktop usually waits before it tells logind that it is idle.
const hintDelay = 5 * time.Minute

// spanAfter reads the number that follows a label.
func spanAfter(text, label string, unit time.Duration) (time.Duration, bool) {
	_, rest, found := strings.Cut(text, label)
	if fields := strings.Fields(rest); found && len(fields) > 0 {
		number, err := strconv.ParseInt(fields[0], 10, 64)
		return time.Duration(number) * unit, err == nil && number >= 0
	}
	return 0, false
}
