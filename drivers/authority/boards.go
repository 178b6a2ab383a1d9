package authority

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"math/big"
	"time"

	"deckd/actors/deck"
)

// Board implements reach.Authority. The subject has no serial number, so that the certificate never passes for a panel's.
func (a *Authority) Board(id string, publicKey any) (certificate *x509.Certificate, ca []byte, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	serial := make([]byte, 16) // A board keeps 39 hex digits of it.
	_, _ = rand.Read(serial)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial), Subject: pkix.Name{CommonName: deck.BoardSubject + id},
		NotBefore: time.Now().Add(-backdating), NotAfter: a.root.NotAfter, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, a.root, publicKey, a.key)
	if err != nil {
		return nil, nil, fmt.Errorf("certify a board: %w", err)
	}
	if certificate, err = x509.ParseCertificate(der); err != nil {
		return nil, nil, err
	}
	// A board has 600 bytes for the CA and calls nobody but deckd, so its copy does without the name constraints.
	bare := &x509.Certificate{
		RawSubject: a.root.RawSubject, SubjectKeyId: a.root.SubjectKeyId, NotBefore: a.root.NotBefore, NotAfter: a.root.NotAfter,
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	ca, err = x509.CreateCertificate(rand.Reader, bare, bare, &a.key.PublicKey, a.key)
	return certificate, ca, err
}
