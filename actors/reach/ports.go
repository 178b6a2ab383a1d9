package reach

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/netip"

	"deckd/actors/deck"
)

// Choice is what survives a restart.
type Choice struct {
	deck.Opening
	// Name is deckd's own under .local. It is random, so it tells nothing and clashes with nothing.
	Name string `json:"name,omitempty"`
}

// Store keeps the choice.
type Store interface {
	Load() (Choice, error)
	Save(Choice) error
}

// Network knows this machine's addresses.
type Network interface {
	// Private lists those on a LAN, the likeliest first.
	Private() ([]netip.Addr, error)
	// Watch calls changed when any address comes or goes, until ctx ends. It may also call it for no reason.
	Watch(ctx context.Context, changed func()) error
}

// Node is this machine in a tailnet.
type Node struct {
	Addresses []netip.Addr // where its traffic arrives
	Name      string
	// Certified says that Tailscale issues a certificate for the name.
	Certified bool
}

// Tailnet is Tailscale.
type Tailnet interface {
	Node(ctx context.Context) (Node, error)
	Certificate(ctx context.Context, name string) (*tls.Certificate, error)
}

// Authority is deckd's own CA. A host is a name or an address.
type Authority interface {
	// Cover returns a certificate of the CA that vouches for these hosts, and makes one if the last does not.
	Cover(hosts []string) (*x509.Certificate, error)
	// Server returns a current certificate for one covered host.
	Server(host string) (*tls.Certificate, error)
	// Client returns the PEM of a certificate whose subject has the device's id as its serial number.
	Client(device deck.Device, publicKey any) ([]byte, error)
	// Board returns a board's certificate, and in DER one of the CA that is small enough for it.
	Board(id string, publicKey any) (certificate *x509.Certificate, ca []byte, err error)
	File() string
}

// OwnCertificate is the user's.
type OwnCertificate interface {
	// Current reads the files again if they changed. With an error it still returns the last good one, if there was any.
	Current() (*tls.Certificate, error)
}

// Ports listens with TLS.
type Ports interface {
	// Open returns the address with its real port. Closing also ends every connection that came in by it.
	Open(address netip.AddrPort, config *tls.Config) (bound netip.AddrPort, closePort func(), err error)
}

// Announcer answers mDNS queries for a name at one address, until it is stopped.
type Announcer func(name string, address netip.AddrPort) (stop func(), err error)
