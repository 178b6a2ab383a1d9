// Package certfile reads the user's own certificate, and reads it again when its files change.
package certfile

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"deckd/config/textfile"
	"deckd/drivers/watch"
)

const maxFileBytes = 1 << 20

// Pair is a certificate with its chain, and its key. It is safe for concurrent use.
type Pair struct {
	Cert string
	Key  string // empty if Cert holds the key too

	mu   sync.Mutex
	read [2][]byte // what good was made of
	good *tls.Certificate
}

// Current implements reach.OwnCertificate. It reads the files at each call, which costs less than the
// handshake that asks, and sees every way of replacing them.
func (p *Pair) Current() (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	keyFile := cmp.Or(p.Key, p.Cert)
	cert, certErr := read(p.Cert)
	key, keyErr := read(keyFile)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return p.good, err
	}
	candidate := p.good
	if candidate == nil || !bytes.Equal(cert, p.read[0]) || !bytes.Equal(key, p.read[1]) {
		parsed, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return p.good, p.explain(err, keyFile, key)
		}
		candidate = &parsed
	}
	switch leaf, now := candidate.Leaf, time.Now(); {
	case now.After(leaf.NotAfter):
		return p.good, fmt.Errorf("the certificate in %s expired on %s; renew it", p.Cert, leaf.NotAfter.Format(time.DateOnly))
	case now.Before(leaf.NotBefore):
		return p.good, fmt.Errorf("the certificate in %s is not valid until %s; check this machine's clock", p.Cert, leaf.NotBefore.Format(time.RFC3339))
	}
	p.good, p.read = candidate, [2][]byte{cert, key}
	return p.good, nil
}

func read(path string) ([]byte, error) {
	text, err := watch.ReadFile(path, maxFileBytes)
	if err == nil {
		text, err = io.ReadAll(textfile.Decode(bytes.NewReader(text)))
	}
	const derSequence = 0x30
	switch {
	case errors.Is(err, fs.ErrInvalid):
		return nil, fmt.Errorf("%s is not a plain file of at most 1 MiB", path)
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	case bytes.Contains(text, []byte("-----BEGIN ")):
		return text, nil
	case len(text) > 0 && text[0] == derSequence:
		return nil, fmt.Errorf("%s is DER or PKCS #12, and deckd reads PEM; convert it with `openssl x509`, `openssl pkey` or `openssl pkcs12`", path)
	}
	return nil, fmt.Errorf("%s is not PEM: it has no line that starts with -----BEGIN", path)
}

func (p *Pair) explain(err error, keyFile string, key []byte) error {
	switch {
	case bytes.Contains(key, []byte("ENCRYPTED")):
		return fmt.Errorf("the key in %s is encrypted, and deckd has nobody to ask for the password; write a plain copy with `openssl pkey`", keyFile)
	case !bytes.Contains(key, []byte("PRIVATE KEY-----")):
		return fmt.Errorf("%s holds no private key; name the key's file with tls.key", keyFile)
	case strings.Contains(err.Error(), "does not match"):
		return fmt.Errorf("the key in %s does not belong to the first certificate in %s", keyFile, p.Cert)
	}
	return fmt.Errorf("cannot use %s with %s: %w", p.Cert, keyFile, err)
}
