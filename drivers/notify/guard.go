package notify

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"deckd/actors/alert"
	"deckd/actors/deck"
)

var (
	errOffMachine = &alert.Refusal{Why: "deckd runs with --loopback, and sends nothing off this machine", Final: true}
	errNotPublic  = &alert.Refusal{Why: "a push service must be a public address with https on port 443, unless alerts.push_hosts lists it", Final: true}
)

// reserved are ranges that netip calls global and not private, yet that lead to no public host, or through a tunnel to any.
var reserved = []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "2002::/16"}

func isPublic(address netip.Addr) bool {
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	if address = address.Unmap(); within("64:ff9b::/96") { // On a network without IPv4, this stands for such an address.
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && (address.Is4() || within("2000::/3")) && !slices.ContainsFunc(reserved, within)
}

func (s Sender) trusts(endpoint *url.URL) bool {
	return slices.ContainsFunc(s.PushHosts, func(host string) bool { return strings.EqualFold(host, endpoint.Host) })
}

// checkEndpoint refuses what the URL itself shows to be no push service. Any device may give one.
func (s Sender) checkEndpoint(endpoint *url.URL) error {
	if endpoint.User != nil {
		return errors.New("a push endpoint takes no user name")
	}
	address, err := netip.ParseAddr(endpoint.Hostname())
	private := deck.IsLoopback(endpoint.Hostname()) || err == nil && !isPublic(address)
	if !s.trusts(endpoint) && (private || endpoint.Scheme != "https" || endpoint.Port() != "" && endpoint.Port() != "443") {
		return errNotPublic
	}
	return nil
}

// transport checks each address as it is dialled, so that no answer of DNS gets around the check.
func (s Sender) transport(kind deck.ChannelKind, to *url.URL) *http.Transport {
	publicOnly := kind == deck.PushChannel && !s.trusts(to)
	dialer := &net.Dialer{Control: func(_, target string, _ syscall.RawConn) error {
		address, err := netip.ParseAddrPort(target)
		switch {
		case s.Loopback && !address.Addr().IsLoopback():
			return errOffMachine
		case publicOnly && !isPublic(address.Addr()):
			return errNotPublic
		}
		return err
	}}
	transport := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 16 * maxAnswerBytes}
	if !s.Loopback && !publicOnly { // A proxy would dial in deckd's place.
		transport.Proxy = http.ProxyFromEnvironment
	}
	return transport
}
