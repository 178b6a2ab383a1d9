package wifisim

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// get sends a request by hand, as a board does. Without a certificate it cannot check deckd.
func (b *Board) get(flash Flash, path, header string) (*tls.Conn, *http.Response, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS13, InsecureSkipVerify: flash.Cert == nil, RootCAs: x509.NewCertPool()}
	if flash.Cert != nil {
		ca, err := x509.ParseCertificate(flash.CA)
		if err != nil || len(flash.CA) > 600 || len(flash.Cert) > 800 || len(ca.PermittedDNSDomains) > 0 {
			return nil, nil, errors.New("a board cannot keep these certificates")
		}
		config.RootCAs.AddCert(ca)
		config.Certificates = []tls.Certificate{{Certificate: [][]byte{flash.Cert}, PrivateKey: b.key}}
	}
	conn, err := tls.Dial("tcp", flash.Deck, config) //nolint:noctx // It is on loopback.
	if err != nil {
		return nil, nil, err
	}
	var reply *http.Response
	if _, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", path, flash.Deck, header); err == nil {
		reply, err = http.ReadResponse(bufio.NewReader(conn), nil)
	}
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close())
	}
	return conn, reply, nil
}

// Status returns how deckd answers a GET with the board's certificate.
func (b *Board) Status(path string) (int, error) {
	conn, reply, err := b.get(b.Flash(), path, "") //nolint:bodyclose // The connection is closed.
	if err != nil {
		return 0, err
	}
	return reply.StatusCode, conn.Close()
}

// Call talks with deckd at an address, or else at the one that it keeps, until the link ends.
func (b *Board) Call(address string) error {
	flash := b.Flash()
	if address != "" {
		flash.Deck = address
	}
	conn, reply, err := b.get(flash, "/v1/link", "Upgrade: deck-link\r\nConnection: Upgrade\r\n") //nolint:bodyclose // The connection is closed.
	if err != nil {
		return err
	}
	defer conn.Close()
	if reply.StatusCode != http.StatusSwitchingProtocols {
		return errors.New(reply.Status)
	}
	b.Talk(conn)
	return nil
}

// update reports whether the link stays.
func (t *talk) update(offer message) bool {
	const downloading, verifying, restarting, failed, refused = 1, 2, 3, 4, 5
	tell := func(state, percent int, why string) { t.send(fields{65: fields{1: state, 2: percent, 3: why}}) }
	if string(offer[1]) != "tile" {
		tell(refused, 0, "this image is for another board")
		return true
	}
	f, size, header, want := &t.flash, offer.number(3), "", http.StatusOK
	if len(f.Slot) >= size {
		f.Slot, f.Ranges = nil, nil
	} else if len(f.Slot) > 0 {
		header, want = fmt.Sprintf("Range: bytes=%d-\r\n", len(f.Slot)), http.StatusPartialContent
	}
	f.Ranges = append(f.Ranges, len(f.Slot))
	conn, reply, err := t.get(*f, string(offer[5]), header) //nolint:bodyclose // The connection is closed.
	if err != nil {
		return false
	}
	defer conn.Close()
	for part := make([]byte, size/10+1); reply.StatusCode == want && len(f.Slot) < size; {
		n, _ := io.ReadFull(reply.Body, part)
		f.Slot = append(f.Slot, part[:n]...)
		if tell(downloading, 100*len(f.Slot)/size, ""); n == 0 || t.dropAt > 0 && len(f.Slot) >= t.dropAt {
			t.dropAt = 0
			return false
		}
	}
	if tell(verifying, 0, ""); t.damage {
		f.Slot[0]++
	}
	if !bytes.Equal(new(sha256.Sum256(f.Slot))[:], offer[4]) {
		tell(failed, 0, "the digest differs")
		return true
	}
	tell(restarting, 0, "")
	f.Firmware = string(offer[2])
	return false
}
