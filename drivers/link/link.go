// Package link dials a hub, and makes a stream of bytes of a WebSocket.
package link

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/fasthttp/websocket"

	"deckd/actors/deck"
)

// Path is where a hub takes links.
const Path = "/v1/relay/link"

const dialTimeout = 8 * time.Second

// Dialer reaches hubs.
type Dialer struct {
	// Loopback keeps it on this machine.
	Loopback bool
}

// Check says why a hub would not be dialled so.
func (d Dialer) Check(hub deck.NewRelay) error {
	target, err := url.Parse(hub.URL)
	if err != nil || target.Host == "" || target.User != nil || strings.ContainsAny(hub.URL, "?#") || target.Scheme != "https" && target.Scheme != "http" {
		return deck.Errorf(deck.Invalid, "the hub's URL must be like https://hub.example.com:7421")
	}
	local := deck.IsLoopback(target.Hostname())
	switch {
	case target.Scheme == "http" && !local:
		return deck.Errorf(deck.Invalid, "http would send the token in clear; use https, or an SSH tunnel to a loopback address")
	case d.Loopback && !local:
		return deck.Errorf(deck.Conflict, "deckd is set to stay on loopback")
	case hub.Token == "" || strings.ContainsFunc(hub.Token, func(c rune) bool { return c <= ' ' || c > '~' }):
		return deck.Errorf(deck.Invalid, "give the token that `deckctl token create NAME --scope relay` has printed on the hub")
	case hub.Pin != "" && (len(fingerprint(hub.Pin)) != sha256.Size || target.Scheme != "https"):
		return deck.Errorf(deck.Invalid, "a pin is the SHA-256 fingerprint of a certificate, in hex, and goes with https")
	}
	return nil
}

func fingerprint(pin string) []byte {
	sum, err := hex.DecodeString(strings.NewReplacer("sha256", "", "sha-256", "", ":", "", " ", "").Replace(strings.ToLower(pin)))
	if err != nil {
		return nil
	}
	return sum
}

// Dial opens a link.
func (d Dialer) Dial(ctx context.Context, hub deck.NewRelay) (io.ReadWriteCloser, error) {
	address, err := url.Parse(hub.URL)
	if err != nil {
		return nil, err
	}
	dialer := websocket.Dialer{HandshakeTimeout: dialTimeout, TLSClientConfig: trusting(hub.Pin, address.Hostname())}
	target := "ws" + strings.TrimSuffix(hub.URL[len("http"):], "/") + Path
	socket, response, err := dialer.DialContext(ctx, target, http.Header{"Authorization": {"Bearer " + hub.Token}})
	if response != nil {
		defer response.Body.Close()
	}
	var refusal deck.Error
	_, unfit := errors.AsType[*tls.CertificateVerificationError](err)
	switch _, unknown := errors.AsType[x509.UnknownAuthorityError](err); {
	case err == nil:
		return Stream(socket, socket), nil
	case unknown:
		return nil, deck.Errorf(deck.Forbidden, "%v; give --pin the fingerprint that `deckctl expose` shows on the hub", err)
	case unfit:
		return nil, deck.Errorf(deck.Forbidden, "%v", err)
	case response == nil:
		return nil, err
	case json.NewDecoder(response.Body).Decode(&refusal) != nil || refusal.Code == "":
		return nil, fmt.Errorf("the hub's address answers %s", response.Status)
	case refusal.Code == deck.Unauthorized:
		return nil, deck.Errorf(deck.Unauthorized, "the hub refuses the token, which is unknown there or revoked; `deckctl token create NAME --scope relay` on the hub makes one")
	case refusal.Code == deck.NotFound:
		return nil, deck.Errorf(deck.Forbidden, "no hub is at that URL; give it without a path, or update its deckd")
	}
	return nil, deck.Errorf(refusal.Code, "the hub refuses: %s", refusal.Message)
}

// trusting takes a pinned certificate for the only root. If that is the hub's own, its names do not matter.
func trusting(pin, host string) *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if pin == "" {
		return config
	}
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		roots, intermediates := x509.NewCertPool(), x509.NewCertPool()
		for i, certificate := range state.PeerCertificates {
			sum := sha256.Sum256(certificate.Raw)
			pinned := string(sum[:]) == string(fingerprint(pin))
			if intermediates.AddCert(certificate); pinned && i == 0 {
				return nil
			} else if pinned {
				roots.AddCert(certificate)
			}
		}
		// The state has no ServerName where the host is an address.
		_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates, DNSName: host})
		switch {
		case roots.Equal(x509.NewCertPool()):
			return deck.Errorf(deck.Forbidden, "the hub's certificate does not match the pin")
		case err != nil:
			return deck.Errorf(deck.Forbidden, "the pinned CA does not vouch for the hub: %v", err)
		}
		return nil
	}
	return config
}

type stream struct {
	io.Closer
	socket  *websocket.Conn
	message io.Reader
}

// Stream reads and writes a WebSocket's binary messages as one run of bytes. One goroutine may read it, and one write.
func Stream(socket *websocket.Conn, closer io.Closer) io.ReadWriteCloser {
	return &stream{Closer: closer, socket: socket}
}

func (s *stream) Read(into []byte) (n int, err error) {
	for n == 0 && err == nil {
		if s.message == nil {
			_, s.message, err = s.socket.NextReader()
		} else if n, err = s.message.Read(into); errors.Is(err, io.EOF) {
			s.message, err = nil, nil
		}
	}
	return n, err
}

func (s *stream) Write(data []byte) (int, error) {
	if err := s.socket.WriteMessage(websocket.BinaryMessage, data); err != nil {
		return 0, err
	}
	return len(data), nil
}
