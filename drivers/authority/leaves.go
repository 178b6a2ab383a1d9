package authority

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"math/big"
	"net"
	"time"

	"deckd/actors/deck"
)

const (
	// serverLife is far below the 825 days that Apple allows, and renewEvery leaves two months of it at the least.
	serverLife = 90 * day
	renewEvery = 30 * day
)

// Server implements reach.Authority. The certificate follows from the keys, the host and the month alone.
// So it needs no file and no timer, and a restart does not void an exception that a browser has made for it.
func (a *Authority) Server(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	from := time.Now().Truncate(renewEvery).Add(-backdating).UTC()
	if known := a.servers[host]; known != nil && known.Leaf.NotBefore.Equal(from) {
		return known, nil
	}
	public, err := a.serverKey.PublicKey.Bytes()
	if err != nil {
		return nil, err
	}
	serial := sha256.Sum256(fmt.Appendf(public, "%s %d", host, from.Unix()))
	template := &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial[:16]), Subject: pkix.Name{CommonName: "deckd server"},
		NotBefore: from, NotAfter: from.Add(serverLife), BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	// With no source of randomness, ECDSA signs as RFC 6979 has it.
	der, err := x509.CreateCertificate(nil, template, a.root, &a.serverKey.PublicKey, a.key)
	if err != nil {
		return nil, fmt.Errorf("certify %s: %w", host, err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	// The CA comes along, since a worker that pins it has only its fingerprint.
	a.servers[host] = &tls.Certificate{Certificate: [][]byte{der, a.root.Raw}, PrivateKey: a.serverKey, Leaf: leaf}
	return a.servers[host], nil
}

// Client implements reach.Authority.
func (a *Authority) Client(device deck.Device, publicKey any) ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// The name is for a browser's picker. With a space in it, no verifier takes it for a host's.
	const mostInACommonName = 64
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:   pkix.Name{CommonName: deck.Clip("deckd panel "+device.Name, mostInACommonName), SerialNumber: device.ID},
		NotBefore: time.Now().Add(-backdating), NotAfter: a.root.NotAfter, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, a.root, publicKey, a.key)
	if err != nil {
		return nil, fmt.Errorf("certify %s: %w", device.Name, err)
	}
	return encode(der), nil
}
