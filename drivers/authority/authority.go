// Package authority is deckd's own CA, which can vouch for deckd's names and addresses and for nothing else.
//
// Its key and name never change. When the machine gets a new address, the CA gets a new certificate,
// and a device that trusts an earlier one still accepts the hosts that were in that.
package authority

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"deckd/drivers/safefile"
)

const (
	day    = 24 * time.Hour
	caLife = 3650 * day
	// backdating allows for a device whose clock is behind.
	backdating = day
	// nowhere is a name that nobody can own. A constraint that lists no name of a kind would allow them all.
	nowhere = "invalid"
)

// Authority is safe for concurrent use. It touches no file until Cover is called.
type Authority struct {
	dir string

	mu             sync.Mutex
	key, serverKey *ecdsa.PrivateKey
	root           *x509.Certificate
	servers        map[string]*tls.Certificate
}

// In returns the CA that is kept in a folder.
func In(dir string) *Authority { return &Authority{dir: dir} }

// File is the CA's certificate.
func (a *Authority) File() string { return filepath.Join(a.dir, "ca.crt") }

// Cover implements reach.Authority. At least one host is a name.
func (a *Authority) Cover(hosts []string) (*x509.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.load(); err != nil {
		return nil, err
	}
	if a.root != nil && covers(a.root, hosts) && time.Now().After(a.root.NotBefore) && time.Until(a.root.NotAfter) > serverLife {
		return a.root, nil
	}
	template, err := a.template(hosts)
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &a.key.PublicKey, a.key)
	if err != nil {
		return nil, fmt.Errorf("make the CA's certificate: %w", err)
	}
	root, err := x509.ParseCertificate(der)
	if err == nil {
		err = safefile.Write(a.File(), encode(der), 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("save the CA's certificate: %w", err)
	}
	a.root, a.servers = root, map[string]*tls.Certificate{}
	return root, nil
}

func (a *Authority) load() (err error) {
	if a.serverKey != nil {
		return nil
	}
	if a.key, err = loadKey(filepath.Join(a.dir, "ca.key")); err != nil {
		return err
	}
	if a.serverKey, err = loadKey(filepath.Join(a.dir, "server.key")); err != nil {
		return err
	}
	// A certificate that is missing, damaged or of another key is made again.
	text, _ := os.ReadFile(a.File())
	if block, _ := pem.Decode(text); block != nil {
		if root, err := x509.ParseCertificate(block.Bytes); err == nil && a.key.PublicKey.Equal(root.PublicKey) {
			a.root, a.servers = root, map[string]*tls.Certificate{}
		}
	}
	return nil
}

func covers(root *x509.Certificate, hosts []string) bool {
	covered := slices.Clone(root.PermittedDNSDomains)
	for _, permitted := range root.PermittedIPRanges {
		covered = append(covered, permitted.IP.String())
	}
	return !slices.ContainsFunc(hosts, func(host string) bool { return !slices.Contains(covered, host) })
}

func (a *Authority) template(hosts []string) (*x509.Certificate, error) {
	public, err := a.key.PublicKey.Bytes()
	if err != nil {
		return nil, err
	}
	id := sha256.Sum256(public)
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"deckd"}, CommonName: fmt.Sprintf("deckd CA %x", id[:4])},
		NotBefore: time.Now().Add(-backdating), NotAfter: time.Now().Add(caLife), SubjectKeyId: id[:20],
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},

		PermittedDNSDomainsCritical: true,
		PermittedEmailAddresses:     []string{nowhere}, PermittedURIDomains: []string{nowhere},
	}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		if address, err := netip.ParseAddr(host); err == nil {
			alone := net.CIDRMask(address.BitLen(), address.BitLen())
			template.PermittedIPRanges = append(template.PermittedIPRanges, &net.IPNet{IP: address.AsSlice(), Mask: alone})
		} else {
			template.PermittedDNSDomains = append(template.PermittedDNSDomains, host)
		}
	}
	for _, size := range []int{net.IPv4len, net.IPv6len} {
		if !slices.ContainsFunc(template.PermittedIPRanges, func(permitted *net.IPNet) bool { return len(permitted.IP) == size }) {
			template.ExcludedIPRanges = append(template.ExcludedIPRanges, &net.IPNet{IP: make(net.IP, size), Mask: make(net.IPMask, size)})
		}
	}
	return template, nil
}

func encode(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}
