package pixoo

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
)

// An absent host costs callTime, so a /24 takes four seconds.
const probesAtOnce = 128

// Scan probes the private networks that this machine is on. It never asks Divoom's servers.
func (d *Driver) Scan(ctx context.Context) ([]deck.FoundDevice, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, fmt.Errorf("list the networks: %w", err)
	}
	var own []netip.Prefix
	for _, link := range interfaces {
		if link.Flags&net.FlagRunning == 0 || link.Flags&net.FlagBroadcast == 0 { // A VPN's tunnel has no broadcast.
			continue
		}
		addresses, _ := link.Addrs() // One that has just gone has none.
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				own = append(own, prefix)
			}
		}
	}
	hosts := Neighbours(own)
	if len(hosts) == 0 {
		return nil, deck.Errorf(deck.Conflict, "this machine is on no private IPv4 network; Divoom's app shows a pixoo's address")
	}
	return d.Probe(ctx, hosts), nil
}

// Neighbours lists the other hosts of each private IPv4 subnet, or of its nearest /24 if it is wider.
func Neighbours(own []netip.Prefix) (hosts []string) {
	for _, prefix := range own {
		if !prefix.Addr().Is4() || !prefix.Addr().IsPrivate() {
			continue
		}
		subnet := netip.PrefixFrom(prefix.Addr(), max(prefix.Bits(), 24)).Masked()
		for host := subnet.Addr().Next(); subnet.Contains(host.Next()); host = host.Next() {
			if host != prefix.Addr() && !slices.Contains(hosts, host.String()) {
				hosts = append(hosts, host.String())
			}
		}
	}
	return hosts
}

// Probe returns those of some addresses that answer like a Pixoo.
func (d *Driver) Probe(ctx context.Context, addresses []string) []deck.FoundDevice {
	found := make([]deck.FoundDevice, len(addresses))
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, address := range addresses {
		probes.Go(func() error {
			if d.client(address).probe(ctx) == nil {
				found[i] = deck.FoundDevice{Address: address, Label: model}
			}
			return nil
		})
	}
	_ = probes.Wait() // None fails.
	return slices.DeleteFunc(found, func(f deck.FoundDevice) bool { return f.Address == "" })
}
