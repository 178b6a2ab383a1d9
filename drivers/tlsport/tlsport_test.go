package tlsport

import (
	"crypto/tls"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

func arrive(p *Ports, from byte) (*Conn, net.Conn) {
	server, client := net.Pipe()
	c := &Conn{ports: p, raw: server, from: netip.AddrFrom4([4]byte{10, 0, 0, from}), dropped: make(chan struct{})}
	p.admit(c)
	return c, client
}

func TestTheOldestStrangerMakesRoom(t *testing.T) {
	p := New()
	isOpen := func(c *Conn) bool { _, open := p.open[c]; return open }
	known, _ := arrive(p, 1)
	known.Vouch()
	phone, _ := arrive(p, 2)
	for range 10 * maxStrangersByAddress {
		arrive(p, 1)
	}
	if !isOpen(known) || !isOpen(phone) || len(p.open) != maxStrangersByAddress+2 {
		t.Errorf("one address holds %d connections, or displaced another's", len(p.open))
	}
	var newest *Conn
	for i := range 2 * maxStrangers {
		newest, _ = arrive(p, byte(i))
	}
	if !isOpen(known) || !isOpen(newest) || len(p.open) != maxStrangers+1 {
		t.Errorf("many addresses hold %d connections, or the wrong ones went", len(p.open))
	}
}

func TestASlowHandshakeIsDropped(t *testing.T) {
	for _, sent := range []string{"", "\x16\x03", "GET / HT"} {
		synctest.Test(t, func(t *testing.T) {
			c, client := arrive(New(), 1)
			began := time.Now()
			go c.greet(&tls.Config{MinVersion: tls.VersionTLS13})
			if sent != "" {
				_, _ = client.Write([]byte(sent))
			}
			if <-c.dropped; time.Since(began) != handshakeTimeout {
				t.Errorf("after %q, dropped in %s", sent, time.Since(began))
			}
		})
	}
}
