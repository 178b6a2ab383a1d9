package lab

import (
	"fmt"
	"net"

	"deckd/config/need"
)

// NeedOwnNetwork stops a test that could otherwise listen or send on this machine's real interfaces.
func (l *Lab) NeedOwnNetwork() {
	l.T.Helper()
	if errOnline != nil {
		need.Missing(l.T, fmt.Sprintf("a network namespace (%v)", errOnline))
	}
}

// AwaitCarrier waits until an interface that was set up runs.
func (l *Lab) AwaitCarrier(name string) {
	l.T.Helper()
	l.Eventually(func() error {
		link, err := net.InterfaceByName(name)
		return Unless(err == nil && link.Flags&net.FlagRunning != 0, "%s has no carrier", name)
	})
}

// Isolated reports whether this process is in a loopback-only network.
func Isolated() bool { return errOnline == nil }
