package lab

import (
	"fmt"

	"deckd/config/need"
)

// NeedOwnNetwork stops a test that could otherwise listen or send on this machine's real interfaces.
func (l *Lab) NeedOwnNetwork() {
	l.T.Helper()
	if errOnline != nil {
		need.Missing(l.T, fmt.Sprintf("a network namespace (%v)", errOnline))
	}
}

// Isolated reports whether this process is in a loopback-only network.
func Isolated() bool { return errOnline == nil }
