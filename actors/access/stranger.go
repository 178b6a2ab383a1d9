package access

import (
	"net/netip"

	"deckd/actors/deck"
)

// Stranger is a caller without a credential.
type Stranger struct {
	Name    string // its own word, not to be trusted
	Address string
}

// source is what limits count by: the address, or for IPv6 its network, in which one host can take any.
func (s Stranger) source() string {
	if address, err := netip.ParseAddr(s.Address); err == nil && address.Unmap().Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return s.Address
}

func (s Stranger) browser(scope deck.Scope) deck.Device {
	return deck.Device{Kind: deck.BrowserDevice, Scope: scope, Address: s.Address}
}
