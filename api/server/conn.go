package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/access"
	"deckd/actors/relay"
	"deckd/actors/replica"
	"deckd/drivers/tlsport"
)

var corks = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// conn is a client's connection.
type conn struct {
	net.Conn
	unix *net.UnixConn // nil on TCP
	tls  *tlsport.Conn // nil but on a TLS port
	hub  *relay.Call   // nil but on a call from this deckd's hub
	// device is set on a call by a device that deckd drives.
	device *access.Grant
	// follower is set on a call that another replica passes on, and passed once that has come.
	follower *replica.Caller
	passed   atomic.Bool
	panel    string      // the device that the client's certificate names
	linger   atomic.Bool // the client may still be sending a body that was refused
	// tunnelled is set on a call that came by loopback, yet from another device.
	tunnelled bool

	mu   sync.Mutex
	cork *bytes.Buffer // holds writes back while it is set
}

// Write holds bytes back while the connection is corked.
func (c *conn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cork != nil {
		return c.cork.Write(data)
	}
	return c.Conn.Write(data)
}

// together sends all that write writes in one system call.
func (c *conn) together(timeout time.Duration, write func() error) error {
	cork := corks.Get().(*bytes.Buffer)
	defer corks.Put(cork)
	cork.Reset()
	c.mu.Lock()
	c.cork = cork
	c.mu.Unlock()
	err := write()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.cork = nil
	if err = errors.Join(err, c.SetWriteDeadline(time.Now().Add(timeout))); err == nil {
		_, err = c.Conn.Write(cork.Bytes())
	}
	return err
}

// Close first reads off a refused body for a moment. Otherwise its sender would see a broken pipe and not the refusal.
func (c *conn) Close() error {
	if c.linger.Swap(false) && c.SetReadDeadline(time.Now().Add(time.Second)) == nil {
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	return c.Conn.Close()
}

// watchDeparture returns a channel that closes when the client leaves, which Fiber does not notice by itself.
// The handler calls stop before it replies.
func (c *conn) watchDeparture() (gone <-chan struct{}, stop func()) {
	left := make(chan struct{})
	_ = c.SetReadDeadline(time.Time{}) // On a dead connection the read fails too.
	go func() {
		defer close(left)
		_, _ = c.Read(make([]byte, 1))
	}()
	return left, func() {
		_ = c.SetReadDeadline(time.Now())
		<-left
		_ = c.SetReadDeadline(time.Time{})
	}
}
