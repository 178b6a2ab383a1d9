// Package tlsport accepts TLS connections from a network, and bounds what strangers there can hold.
package tlsport

import (
	"bufio"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	// Past either bound the oldest stranger is dropped, so that idle connections cannot shut a phone out.
	maxStrangers          = 256
	maxStrangersByAddress = 32
	acceptPause           = 100 * time.Millisecond
)

// Ports implements reach.Ports.
type Ports struct {
	accepted chan *Conn

	mu        sync.Mutex
	open      map[*Conn]struct{}
	strangers []*Conn // oldest first
}

// New returns ports of which none is open.
func New() *Ports { return &Ports{accepted: make(chan *Conn), open: map[*Conn]struct{}{}} }

// Accepted yields each connection whose handshake is done.
func (p *Ports) Accepted() <-chan *Conn { return p.accepted }

// Conn is a client's connection. It counts as a stranger's until Vouch is called.
type Conn struct {
	*tls.Conn
	ports    *Ports
	listener net.Listener
	raw      net.Conn
	from     netip.Addr
	dropped  chan struct{}
}

// Vouch says that the client has shown a credential.
func (c *Conn) Vouch() {
	c.ports.mu.Lock()
	defer c.ports.mu.Unlock()
	c.ports.strangers = slices.DeleteFunc(c.ports.strangers, func(other *Conn) bool { return other == c })
}

// Close ends the connection in good order.
func (c *Conn) Close() error {
	err := c.Conn.Close()
	c.drop()
	return err
}

func (c *Conn) drop() {
	c.ports.mu.Lock()
	defer c.ports.mu.Unlock()
	c.ports.drop(c)
}

// drop says no goodbye in TLS, for which it might have to wait. The caller holds the lock.
func (p *Ports) drop(c *Conn) {
	if _, open := p.open[c]; open {
		delete(p.open, c)
		p.strangers = slices.DeleteFunc(p.strangers, func(other *Conn) bool { return other == c })
		close(c.dropped)
		_ = c.raw.Close()
	}
}

// Open listens on an address.
func (p *Ports) Open(address netip.AddrPort, config *tls.Config) (netip.AddrPort, func(), error) {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	if err != nil {
		return address, nil, err
	}
	var accepting sync.WaitGroup
	accepting.Go(func() { p.accept(listener, config) })
	return listener.Addr().(*net.TCPAddr).AddrPort(), func() {
		_ = listener.Close()
		accepting.Wait()
		p.mu.Lock()
		defer p.mu.Unlock()
		for c := range p.open {
			if c.listener == listener {
				p.drop(c)
			}
		}
	}, nil
}

func (p *Ports) accept(listener net.Listener, config *tls.Config) {
	for {
		raw, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // Such as too many open files.
			time.Sleep(acceptPause)
			continue
		}
		c := &Conn{ports: p, listener: listener, raw: raw, from: raw.RemoteAddr().(*net.TCPAddr).AddrPort().Addr(), dropped: make(chan struct{})}
		p.admit(c)
		go c.greet(config)
	}
}

func (p *Ports) admit(c *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	same := slices.DeleteFunc(slices.Clone(p.strangers), func(other *Conn) bool { return other.from != c.from })
	if len(same) >= maxStrangersByAddress {
		p.drop(same[0])
	} else if len(p.strangers) >= maxStrangers {
		p.drop(p.strangers[0])
	}
	p.open[c], p.strangers = struct{}{}, append(p.strangers, c)
}

// peeked is a connection whose first bytes were looked at.
type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (p peeked) Read(data []byte) (int, error) { return p.reader.Read(data) }

func (c *Conn) greet(config *tls.Config) {
	const handshakeRecord = 0x16
	_ = c.raw.SetDeadline(time.Now().Add(handshakeTimeout)) // On a dead connection the read fails too.
	client := peeked{c.raw, bufio.NewReaderSize(c.raw, 16)}
	first, err := client.reader.Peek(1)
	if err == nil && first[0] != handshakeRecord {
		redirect(client)
		c.drop()
		return
	}
	c.Conn = tls.Server(client, config)
	if err != nil || c.Handshake() != nil || c.raw.SetDeadline(time.Time{}) != nil {
		c.drop()
		return
	}
	select {
	case c.ports.accepted <- c:
	case <-c.dropped:
	}
}
