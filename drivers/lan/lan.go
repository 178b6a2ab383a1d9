// Package lan finds this machine's addresses on local networks, and tells when they change.
package lan

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Network implements reach.Network.
type Network struct{}

// Link is an address on an interface that is up.
type Link struct {
	Interface net.Interface
	Prefix    netip.Prefix // the address itself, with the length of its network
}

// Links lists them all.
func Links() (links []Link, err error) {
	interfaces, err := net.Interfaces()
	for _, each := range interfaces {
		if each.Flags&net.FlagUp == 0 || each.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := each.Addrs() // An interface that has just gone has none.
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				links = append(links, Link{each, prefix})
			}
		}
	}
	return links, err
}

// isLAN leaves out VPNs, and the networks that only containers and virtual machines are on.
// It leaves out IPv6 too, whose addresses are mostly public and change daily.
func (l Link) isLAN() bool {
	inner := []string{"docker", "br-", "virbr", "vmnet", "vboxnet", "cni", "podman", "lxcbr", "lxdbr", "incusbr", "bridge1", "vEthernet (WSL", "vEthernet (Default"}
	address := l.Prefix.Addr()
	return address.Is4() && address.IsPrivate() && l.Interface.Flags&(net.FlagLoopback|net.FlagPointToPoint) == 0 &&
		!slices.ContainsFunc(inner, func(prefix string) bool { return strings.HasPrefix(l.Interface.Name, prefix) })
}

// Private lists the addresses in the system's order.
func (Network) Private() (addresses []netip.Addr, err error) {
	links, err := Links()
	for _, link := range links {
		if link.isLAN() && !slices.Contains(addresses, link.Prefix.Addr()) {
			addresses = append(addresses, link.Prefix.Addr())
		}
	}
	return addresses, err
}

// Watch calls changed once it is watching, so that no change falls between a look and the watch.
func (Network) Watch(ctx context.Context, changed func()) error {
	var last []Link
	first := true
	return awaitChanges(ctx, func() {
		links, err := Links()
		if err != nil || first || !slices.EqualFunc(links, last, func(a, b Link) bool { return a.Prefix == b.Prefix }) {
			last, first = links, false
			changed()
		}
	})
}
