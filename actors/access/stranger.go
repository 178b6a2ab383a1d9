package access

import (
	"net/netip"
	"slices"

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

// FirstToGo picks the oldest of the source with the most in a queue, so that a flood pushes out only its own.
func FirstToGo[T any](oldestFirst []T, whose func(T) Stranger) T {
	sources, counts := make([]string, len(oldestFirst)), map[string]int{}
	for i, each := range oldestFirst {
		sources[i] = whose(each).source()
		counts[sources[i]]++
	}
	most := slices.MaxFunc(sources, func(a, b string) int { return counts[a] - counts[b] })
	return oldestFirst[slices.Index(sources, most)]
}

func (s Stranger) browser(scope deck.Scope) deck.Device {
	return deck.Device{Kind: deck.BrowserDevice, Scope: scope, Address: s.Address}
}
