package authority

import (
	"bytes"
	"crypto/rand"
	"crypto/x509"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"deckd/config/need"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func verify(root, leaf *x509.Certificate, host string) error {
	roots := x509.NewCertPool()
	roots.AddCert(root)
	_, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
	return err
}

func TestAStolenKeyVouchesForNoOtherHost(t *testing.T) {
	openssl := need.Program(t, "openssl")
	others := []string{"bank.example", "local", "printer.local", "notdeck.local", "192.168.7.1", "192.168.7.21", "127.0.0.1", "203.0.113.9", "fd00::1", "2001:db8::1"}
	for _, own := range [][]string{{"deck.local"}, {"deck.local", "192.168.7.20"}, {"deck.local", "fd00::20"}} {
		a := In(t.TempDir())
		root := must(a.Cover(own))
		if !root.PermittedDNSDomainsCritical {
			t.Error("the constraints are not critical")
		}
		for i, host := range append(own, others...) {
			forged := &x509.Certificate{NotBefore: root.NotBefore, NotAfter: root.NotAfter, DNSNames: []string{host}}
			if address := net.ParseIP(host); address != nil {
				forged.DNSNames, forged.IPAddresses = nil, []net.IP{address}
			}
			der := must(x509.CreateCertificate(rand.Reader, forged, root, &a.serverKey.PublicKey, a.key))
			check := exec.Command(openssl, "verify", "-CAfile", a.File())
			check.Stdin = bytes.NewReader(encode(der))
			byGo, byOpenSSL := verify(root, must(x509.ParseCertificate(der)), host), check.Run()
			if isOwn := i < len(own); (byGo == nil) != isOwn || (byOpenSSL == nil) != isOwn {
				t.Errorf("a CA for %v signs %s: Go says %v, OpenSSL %v", own, host, byGo, byOpenSSL)
			}
		}
	}
}

func TestCertificatesRenewThemselvesForYears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, hosts := t.TempDir(), []string{"deck.local", "192.168.7.20"}
		a := In(dir)
		for range 11 * 365 / 50 {
			root := must(a.Cover(hosts))
			for _, host := range hosts {
				leaf := must(a.Server(host)).Leaf
				if err := verify(root, leaf, host); err != nil || time.Until(leaf.NotAfter) < 50*day || leaf.NotAfter.Sub(leaf.NotBefore) > 398*day {
					t.Fatalf("on %s, %s lasts from %s to %s: %v", time.Now(), host, leaf.NotBefore, leaf.NotAfter, err)
				}
			}
			time.Sleep(50 * day)
		}
		restarted := In(dir)
		if !must(a.Cover(hosts)).Equal(must(restarted.Cover(hosts))) || !must(a.Server(hosts[0])).Leaf.Equal(must(restarted.Server(hosts[0])).Leaf) {
			t.Error("a restart changed a certificate")
		}
	})
}

func TestANewAddressKeepsEarlierTrust(t *testing.T) {
	a := In(t.TempDir())
	first := must(a.Cover([]string{"deck.local", "192.168.7.20"}))
	second := must(a.Cover([]string{"deck.local", "10.1.2.3"}))
	byName, byAddress := must(a.Server("deck.local")).Leaf, must(a.Server("10.1.2.3")).Leaf
	if verify(first, byName, "deck.local") != nil || verify(second, byAddress, "10.1.2.3") != nil || verify(first, byAddress, "10.1.2.3") == nil {
		t.Error("each certificate of the CA must vouch for its own hosts, and no others")
	}
}

func TestADamagedKeyIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "ca.key")
	must(0, os.WriteFile(path, []byte("half"), 0o600))
	if _, err := In(dir).Cover([]string{"deck.local"}); err == nil || !strings.Contains(err.Error(), "damaged") || string(must(os.ReadFile(path))) != "half" {
		t.Errorf("got %v", err)
	}
}
