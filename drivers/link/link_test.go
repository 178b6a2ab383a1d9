package link

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"net"
	"testing"
	"time"
)

func TestAPinnedCAVouchesOnlyForTheHostThatItCertified(t *testing.T) {
	certify := func(template, parent *x509.Certificate, signer ed25519.PrivateKey) (*x509.Certificate, ed25519.PrivateKey) {
		public, key, _ := ed25519.GenerateKey(nil)
		if template.NotAfter = time.Now().Add(time.Hour); parent == nil {
			parent, signer = template, key
		}
		der, err := x509.CreateCertificate(rand.Reader, template, parent, public, signer)
		certificate, unread := x509.ParseCertificate(der)
		if err != nil || unread != nil {
			t.Fatal(err, unread)
		}
		return certificate, key
	}
	ca, key := certify(&x509.Certificate{IsCA: true, BasicConstraintsValid: true}, nil, nil)
	leaf, _ := certify(&x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, ca, key)
	stranger, _ := certify(&x509.Certificate{IPAddresses: leaf.IPAddresses}, nil, nil)
	for i, c := range []struct {
		pinned, served *x509.Certificate
		host           string
		trusted        bool
	}{{ca, leaf, "127.0.0.1", true}, {ca, leaf, "127.0.0.2", false}, {ca, stranger, "127.0.0.1", false}, {leaf, leaf, "localhost", true}, {stranger, leaf, "127.0.0.1", false}} {
		sum := sha256.Sum256(c.pinned.Raw)
		err := trusting(hex.EncodeToString(sum[:]), c.host).VerifyConnection(tls.ConnectionState{PeerCertificates: []*x509.Certificate{c.served, ca}})
		if (err == nil) != c.trusted {
			t.Errorf("case %d got %v", i, err)
		}
	}
}
