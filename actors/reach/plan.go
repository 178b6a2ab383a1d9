package reach

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// Whose certificate is served.
const (
	fromDeckd     = "deckd"
	fromUser      = "own"
	fromTailscale = "tailscale"
)

// askTailscaleEvery paces `tailscale cert`, which renews a certificate when it is asked for one that is due.
const askTailscaleEvery = 12 * time.Hour

// plan is what an exposure comes to on the network as it is now. The zero plan opens nothing.
type plan struct {
	addresses []netip.Addr
	// hosts are the names and addresses that the certificate is good for, the one for a phone first.
	hosts     []string
	announced string // the name for mDNS, if that is on
	panels    bool
	issuer    string
	ca        *x509.Certificate // nil if nothing needs it

	own      *tls.Certificate // the one that hosts was read from
	ownFault error            // why its files have no newer one

	tailnet        *tls.Certificate
	tailnetAskedAt time.Time
	note           string
}

func (r *Reach) plan(ctx context.Context, choice Choice) (p plan, err error) {
	var names []string // those that are known to lead here
	switch choice.Exposure {
	case deck.ExposeOff:
		return p, nil
	case deck.ExposeLAN:
		if p.addresses, err = r.lanAddresses(); err != nil {
			return p, err
		}
		if r.Name != "" {
			names = append(names, r.Name)
		}
		if choice.MDNS {
			p.announced, names = choice.Name, append(names, choice.Name)
		}
	case deck.ExposeTailscale:
		node, err := r.Tailnet.Node(ctx)
		if err != nil {
			return p, err
		}
		if p.addresses = node.Addresses; node.Name != "" {
			names = append(names, node.Name)
		}
		if node.Certified {
			if err := r.certifyByTailscale(ctx, &p, node.Name); err != nil {
				return p, err
			}
		} else {
			p.note = "Your tailnet issues no HTTPS certificates. Turn them on under DNS in Tailscale's admin console, and no device needs deckd's CA."
		}
	}

	p.hosts = names
	for _, address := range p.addresses {
		// Without its own interface, Tailscale hands its traffic to loopback, which is no address of the node's.
		if p.tailnet == nil && (choice.Exposure == deck.ExposeLAN || !address.IsLoopback()) {
			p.hosts = append(p.hosts, address.String())
		}
	}
	var covered []string
	switch {
	case p.tailnet != nil:
		p.issuer = fromTailscale
	case r.Own != nil && choice.Exposure == deck.ExposeLAN:
		p.issuer = fromUser
		// The last good certificate bridges a renewal, but starts nothing.
		if p.own, p.ownFault = r.Own.Current(); p.ownFault != nil && r.now.Load().plan.own == nil {
			return p, p.ownFault
		}
		if p.hosts, err = r.ownHosts(p.own.Leaf, p.hosts); err != nil {
			return p, err
		}
	case len(p.hosts) == 0:
		return p, errors.New("Tailscale runs without a network interface and gives this machine no name; turn on MagicDNS") //nolint:staticcheck // A proper name.
	default:
		if name := r.systemName(); name != "" && choice.Exposure == deck.ExposeLAN && !slices.Contains(p.hosts, name) {
			p.hosts = append(p.hosts, name)
		}
		p.issuer, covered = fromDeckd, p.hosts
	}
	if p.panels = r.addingPanels.Load() > 0 || r.HasPanels(); p.panels || covered != nil {
		// With its own name always in it, turning mDNS on needs no new certificate on any device.
		p.ca, err = r.Authority.Cover(append([]string{choice.Name}, covered...))
	}
	return p, err
}

func (r *Reach) lanAddresses() ([]netip.Addr, error) {
	if r.Address.IsValid() {
		return []netip.Addr{r.Address}, nil
	}
	addresses, err := r.Network.Private()
	if err == nil && len(addresses) == 0 {
		err = errors.New("this machine has no private IPv4 address on a LAN; connect it to one, or name an address with tls.address in config.toml")
	}
	return addresses, err
}

// systemName is the one that macOS, Windows and Avahi announce by themselves.
func (r *Reach) systemName() string {
	hostname, _ := r.Hostname() // Without one there is one name less.
	label, _, _ := strings.Cut(strings.ToLower(hostname), ".")
	if label == "" || len(label) > 63 || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return ""
	}
	return label + ".local"
}

// certifyByTailscale keeps the certificate in use if a renewal fails.
func (r *Reach) certifyByTailscale(ctx context.Context, p *plan, name string) error {
	if last := r.now.Load().plan; last.tailnet != nil && last.hosts[0] == name && time.Now().Before(last.tailnet.Leaf.NotAfter) {
		if p.tailnet, p.tailnetAskedAt = last.tailnet, last.tailnetAskedAt; time.Since(p.tailnetAskedAt) < askTailscaleEvery {
			return nil
		}
	}
	switch certificate, err := r.Tailnet.Certificate(ctx, name); {
	case err == nil:
		p.tailnet, p.tailnetAskedAt = certificate, time.Now().Round(0) // By the wall clock, which counts sleep.
	case p.tailnet != nil:
		p.note = fmt.Sprintf("The certificate lasts until %s, but renewing it failed: %v", p.tailnet.Leaf.NotAfter.Format(time.DateOnly), err)
	default:
		return err
	}
	return nil
}

// currentOwn is for a plan that has a certificate of the user's, and has it made again if the files have changed.
func (r *Reach) currentOwn(p plan) (*tls.Certificate, error) {
	certificate, err := r.Own.Current()
	if certificate != p.own || (err == nil) != (p.ownFault == nil) {
		r.Review()
	}
	return certificate, err
}

// ownHosts lists where the user's certificate works: tls.name, the names in it, and any of deckd's hosts that it covers.
func (r *Reach) ownHosts(leaf *x509.Certificate, candidates []string) (hosts []string, err error) {
	if r.Name != "" && leaf.VerifyHostname(r.Name) != nil {
		return nil, fmt.Errorf("tls.cert is for %s, and not for tls.name, %s", strings.Join(hostsIn(leaf.DNSNames, leaf.IPAddresses), ", "), r.Name)
	}
	for _, host := range slices.Concat([]string{r.Name}, leaf.DNSNames, candidates) {
		host = strings.ToLower(host)
		if host != "" && !strings.Contains(host, "*") && leaf.VerifyHostname(host) == nil && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		return nil, fmt.Errorf("tls.cert is for %s, so deckd cannot tell its own name; set tls.name",
			cmp.Or(strings.Join(hostsIn(leaf.DNSNames, leaf.IPAddresses), ", "), "no subject alternative name, which browsers need"))
	}
	return hosts, nil
}

func hostsIn[Address fmt.Stringer](names []string, addresses []Address) []string {
	hosts := slices.Clone(names)
	for _, address := range addresses {
		hosts = append(hosts, address.String())
	}
	return hosts
}
