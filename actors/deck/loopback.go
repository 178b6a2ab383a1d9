package deck

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host, without its port, names this machine. It makes no look-up, which would itself go onto the network.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // A name gives the zero address.
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}
