package reach

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

type doorKind int

const (
	forBrowsers doorKind = iota
	// forPanels is a port of its own, since a phone shows a picker to any server that asks for a certificate.
	forPanels
	forMDNS
)

type doorKey struct {
	kind    doorKind
	address netip.Addr
}

// door is something that is open on the network.
type door struct {
	port  uint16
	close func()
}

func (p plan) doors() (keys []doorKey) {
	for _, address := range p.addresses {
		keys = append(keys, doorKey{forBrowsers, address})
		if p.panels {
			keys = append(keys, doorKey{forPanels, address})
		}
		if p.announced != "" {
			keys = append(keys, doorKey{forMDNS, address})
		}
	}
	return keys
}

// open opens all that it can of what a plan wants and is not open yet.
func (r *Reach) open(p plan) (failure error) {
	for _, key := range p.doors() {
		if _, open := r.doors[key]; open {
			continue
		}
		opened, err := r.openDoor(key, p)
		if err == nil {
			r.doors[key] = opened
		} else if failure == nil {
			failure = err
		}
	}
	return failure
}

func (r *Reach) openDoor(key doorKey, p plan) (door, error) {
	if key.kind == forMDNS {
		served, open := r.doors[doorKey{forBrowsers, key.address}]
		if !open {
			return door{}, errors.New("there is no port to announce")
		}
		stop, err := r.Announce(p.announced, netip.AddrPortFrom(key.address, served.port))
		if err != nil {
			return door{}, fmt.Errorf("cannot announce %s by mDNS: %w", key.address, err)
		}
		return door{close: stop}, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS13, NextProtos: []string{"http/1.1"}, GetCertificate: r.certificate}
	if key.kind == forPanels {
		config = r.panelConfig(config, p.ca)
	}
	address := netip.AddrPortFrom(key.address, r.portOf(key.kind))
	bound, closePort, err := r.Ports.Open(address, config)
	if err != nil {
		setting := map[doorKind]string{forBrowsers: "tls.port", forPanels: "tls.panel_port"}[key.kind]
		return door{}, fmt.Errorf("cannot listen on %s: %w; tls.address and %s in config.toml choose another", address, err, setting)
	}
	return door{bound.Port(), closePort}, nil
}

// portOf gives every address the same port, also where the system chose it.
func (r *Reach) portOf(kind doorKind) uint16 {
	if port := r.openPort(kind); port != 0 {
		return port
	}
	if kind == forPanels {
		return r.PanelPort
	}
	return r.Port
}

func (r *Reach) openPort(kind doorKind) uint16 {
	for key, open := range r.doors {
		if key.kind == kind {
			return open.port
		}
	}
	return 0
}

func (r *Reach) closeAllBut(p plan) {
	wanted := p.doors()
	for key, open := range r.doors {
		if !slices.Contains(wanted, key) {
			open.close()
			delete(r.doors, key)
		}
	}
}

// certificate gives each host a certificate of its own. A device that trusts an earlier certificate
// of the CA would refuse one that also named a newer address.
func (r *Reach) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	p := r.now.Load().plan
	switch p.issuer {
	case fromTailscale:
		return p.tailnet, nil
	case fromUser:
		certificate, _ := r.currentOwn(p) // The plan had a good one, and State tells of the rest.
		return certificate, nil
	case fromDeckd:
		local, _, _ := net.SplitHostPort(hello.Conn.LocalAddr().String())
		for _, host := range []string{strings.ToLower(hello.ServerName), local} {
			if slices.Contains(p.hosts, host) {
				return r.Authority.Server(host)
			}
		}
		return r.Authority.Server(p.hosts[0])
	}
	return nil, errors.New("deckd is not exposed")
}
