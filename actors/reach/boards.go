package reach

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/netip"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// A board keeps this many hosts, of this length.
const maxBoardHosts, maxBoardHost = 4, 63

// ExpectBoard keeps the panels' port open until done is called. A caller at the address, if there is one, needs no certificate meanwhile.
func (r *Reach) ExpectBoard(ctx context.Context, address netip.Addr) (hosts []string, port uint16, done func(), err error) {
	if r.Loopback {
		return nil, 0, nil, deck.Errorf(deck.Conflict, "deckd runs with --loopback, so it stays off every network")
	}
	if r.State().Exposure != deck.ExposeLAN {
		return nil, 0, nil, deck.Errorf(deck.Conflict, "a board on Wi-Fi calls deckd on the LAN; run `deckctl expose lan` first")
	}
	if address.IsValid() {
		if _, taken := r.expected.LoadOrStore(address, true); taken {
			return nil, 0, nil, deck.Errorf(deck.Conflict, "deckd is already waiting for a board at %s", address)
		}
	}
	r.addingPanels.Add(1)
	done = func() {
		r.expected.Delete(address)
		r.addingPanels.Add(-1)
		r.Review()
	}
	r.repair(ctx)
	now := r.now.Load()
	if now.panelPort == 0 {
		done()
		return nil, 0, nil, deck.Errorf(deck.Conflict, "the port for boards is not open: %s", now.Problem)
	}
	return now.plan.boardHosts(), now.panelPort, done, nil
}

// boardHosts lists a name that deckd's CA vouches for, and then addresses.
func (p plan) boardHosts() (hosts []string) {
	isName := func(host string) bool { return net.ParseIP(host) == nil && len(host) <= maxBoardHost }
	if i := slices.IndexFunc(p.hosts, isName); i >= 0 && p.issuer == fromDeckd {
		hosts = append(hosts, p.hosts[i])
	}
	hosts = hostsIn(hosts, p.addresses)
	return hosts[:min(len(hosts), maxBoardHosts)]
}

// CertifyBoard signs a board's request, in DER or PEM. keep stores the serial, from when on the port stays open.
func (r *Reach) CertifyBoard(ctx context.Context, id string, csr []byte, keep func(serial string) error) (deck.BoardCredential, error) {
	if block, _ := pem.Decode(csr); block != nil {
		csr = block.Bytes
	}
	var key *ecdsa.PublicKey
	if request, err := x509.ParseCertificateRequest(csr); err == nil && request.CheckSignature() == nil {
		key, _ = request.PublicKey.(*ecdsa.PublicKey)
	}
	if key == nil || key.Curve != elliptic.P256() {
		return deck.BoardCredential{}, deck.Errorf(deck.Invalid, "this is no certificate request signed by a P-256 key")
	}
	hosts, port, done, err := r.ExpectBoard(ctx, netip.Addr{})
	if err != nil {
		return deck.BoardCredential{}, deck.Errorf(deck.Unavailable, "%v", err)
	}
	defer done()
	certificate, ca, err := r.Authority.Board(id, key)
	if err != nil {
		return deck.BoardCredential{}, err
	}
	credential := deck.BoardCredential{Certificate: certificate.Raw, CA: ca, Serial: certificate.SerialNumber.Text(16), Hosts: hosts, Port: port}
	if i := slices.IndexFunc(hosts, func(host string) bool { return net.ParseIP(host) != nil }); i >= 0 {
		server, err := r.Authority.Server(hosts[i])
		if err != nil {
			return deck.BoardCredential{}, err
		}
		credential.Fingerprint = new(sha256.Sum256(server.Leaf.Raw))[:]
	}
	return credential, keep(credential.Serial)
}

// panelConfig needs a certificate of all but a board that is being adopted.
func (r *Reach) panelConfig(closed *tls.Config, ca *x509.Certificate) *tls.Config {
	// Every certificate of the CA has the same name and key, so this one serves for later ones.
	closed.GetCertificate, closed.ClientAuth, closed.ClientCAs = r.panelCertificate, tls.RequireAndVerifyClientCert, x509.NewCertPool()
	closed.ClientCAs.AddCert(ca)
	open := closed.Clone()
	open.ClientAuth, open.SessionTicketsDisabled = tls.VerifyClientCertIfGiven, true
	closed.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		from, _ := netip.ParseAddrPort(hello.Conn.RemoteAddr().String())
		if _, expected := r.expected.Load(from.Addr().Unmap()); expected {
			return open, nil
		}
		return nil, nil //nolint:nilnil // So crypto/tls keeps the config that it has.
	}
	return closed
}

// panelCertificate is one that a board can check: of deckd's CA wherever the user's own does not apply.
func (r *Reach) panelCertificate(hello *tls.ClientHelloInfo) (certificate *tls.Certificate, err error) {
	p := r.now.Load().plan
	local, _, _ := net.SplitHostPort(hello.Conn.LocalAddr().String())
	switch {
	case p.issuer == fromDeckd:
		certificate, err = r.certificate(hello)
	case p.issuer == fromUser && p.ca != nil && !slices.Contains(p.hosts, strings.ToLower(hello.ServerName)) && !slices.Contains(p.hosts, local):
		certificate, err = r.Authority.Server(local)
	default:
		return r.certificate(hello)
	}
	if err != nil {
		return nil, err
	}
	// Callers here have the CA, and a small TLS stack refuses a chain with a critical extension that it does not know.
	alone := *certificate
	alone.Certificate = alone.Certificate[:1]
	return &alone, nil
}
