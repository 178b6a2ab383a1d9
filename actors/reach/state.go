package reach

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// standing is what handshakes and callers read, without waiting for a change to end.
type standing struct {
	deck.Reach
	plan      plan
	panelPort uint16
}

func (r *Reach) publish(p plan, failure error) {
	state := deck.Reach{
		Opening: r.choice.Opening, URL: r.PublicURL, URLs: []string{}, PublicURL: r.PublicURL,
		Certificate: p.issuer, Loopback: r.Loopback, Note: p.note,
	}
	if failure != nil {
		state.Problem = failure.Error()
	}
	if port := r.openPort(forBrowsers); port != 0 {
		for _, host := range p.hosts {
			address, err := netip.ParseAddr(host)
			if _, open := r.doors[doorKey{forBrowsers, address}]; open || err != nil {
				state.URLs = append(state.URLs, origin(host, port))
			}
		}
	}
	if port := r.openPort(forPanels); port != 0 && p.panels {
		state.PanelURL = origin(p.hosts[0], port)
	}
	if len(state.URLs) > 0 && state.URL == "" {
		state.URL = state.URLs[0]
	}
	if len(state.URLs) > 0 && p.issuer == fromDeckd {
		state.CA = r.describe(p.ca, state.URLs[0])
	}
	r.now.Store(&standing{state, p, r.openPort(forPanels)})
	r.report(cmp.Or(failure, p.ownFault))
}

func origin(host string, port uint16) string {
	return strings.TrimSuffix("https://"+net.JoinHostPort(host, strconv.Itoa(int(port))), ":443")
}

func (r *Reach) describe(ca *x509.Certificate, url string) *deck.Authority {
	var addresses []net.IP
	for _, permitted := range ca.PermittedIPRanges {
		addresses = append(addresses, permitted.IP)
	}
	return &deck.Authority{
		Name: ca.Subject.CommonName, URL: url + deck.AuthorityPath, File: r.Authority.File(),
		Fingerprint: strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(ca.Raw)), " ", ":"),
		Covers:      hostsIn(ca.PermittedDNSDomains, addresses),
	}
}

// State says how deckd is reached now. It never waits for a change.
func (r *Reach) State() deck.Reach {
	now := r.now.Load()
	state := now.Reach
	if now.plan.issuer == fromUser && state.Problem == "" {
		if _, err := r.currentOwn(now.plan); err != nil {
			state.Problem = err.Error()
		}
	}
	return state
}

// AuthorityPEM returns the CA's certificate, or nil while nothing stands on it.
func (r *Reach) AuthorityPEM() []byte {
	if ca := r.now.Load().plan.ca; ca != nil {
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Raw})
	}
	return nil
}

// Answers reports whether a name or address is one of deckd's own, and not one that a stranger's DNS leads here.
func (r *Reach) Answers(host string) bool {
	p := r.now.Load().plan
	address, _ := netip.ParseAddr(host)
	return slices.Contains(p.hosts, strings.ToLower(host)) || slices.Contains(p.addresses, address)
}
