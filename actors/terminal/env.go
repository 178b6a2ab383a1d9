package terminal

import (
	"slices"
	"strings"

	"deckd/actors/deck"
)

// ofLogin are those that a reboot outdates.
var ofLogin = []string{"SSH_AUTH_SOCK=", "SSH_AGENT_PID=", "DISPLAY=", "WAYLAND_DISPLAY=", "XAUTHORITY=", "DBUS_SESSION_BUS_ADDRESS=", "TMPDIR="}

// refresh brings a stored environment up to date with the present login.
func refresh(stored, present []string) []string {
	if len(stored) == 0 {
		return nil
	}
	fresh := slices.Clone(stored)
	for _, variable := range present {
		if name, _, _ := strings.Cut(variable, "="); deck.Among(ofLogin)(variable) {
			fresh = append(slices.DeleteFunc(fresh, deck.Among([]string{name + "="})), variable)
		}
	}
	return fresh
}
