package server

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Listeners are the Unix socket and the TCP port.
type Listeners struct {
	socket, address string
	bound           []net.Listener
}

// Listen binds both, so that a taken port fails the start. The caller holds the home's lock,
// which makes a socket file that is in the way a dead one.
func Listen(socket, address string) (*Listeners, error) {
	l := &Listeners{socket: socket, address: address}
	return l, l.bind()
}

func (l *Listeners) bind() error {
	if limit := len(syscall.RawSockaddrUnix{}.Path) - 1; len(l.socket) > limit {
		return fmt.Errorf("the socket path %s is over this system's limit of %d bytes; set DECKD_HOME to a shorter folder", l.socket, limit)
	}
	tcp, err := net.Listen("tcp", l.address)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w; free the port, or choose another with DECKD_LISTEN or listen in config.toml", l.address, cause(err))
	}
	unix, err := listenUnix(l.socket)
	if err != nil {
		_ = tcp.Close()
		return fmt.Errorf("cannot listen on %s: %w; set DECKD_HOME to a folder on a local disk", l.socket, cause(err))
	}
	l.address = tcp.Addr().String()
	l.bound = []net.Listener{listener{tcp}, listener{unix}}
	return nil
}

func listenUnix(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	unix, err := net.Listen("unix", path)
	if err == nil {
		_ = os.Chmod(path, 0o600) // The folder's mode is what protects it; not every system honours this one.
	}
	return unix, err
}

func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// URL is where a browser finds deckd. It does not change once Listen has returned.
func (l *Listeners) URL() string { return "http://" + l.address }

// Close releases listeners that were never served.
func (l *Listeners) Close() {
	for _, bound := range l.bound {
		_ = bound.Close()
	}
}

// take hands the listeners over, and binds them again for a server that restarts.
func (l *Listeners) take() ([]net.Listener, error) {
	taken := l.bound
	if l.bound = nil; taken != nil {
		return taken, nil
	}
	again, err := Listen(l.socket, l.address)
	return again.bound, err
}

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	unix, _ := accepted.(*net.UnixConn)
	return &conn{Conn: accepted, unix: unix}, nil
}

// conn is a client's connection.
type conn struct {
	net.Conn
	unix   *net.UnixConn // nil on TCP
	linger atomic.Bool   // the client may still be sending a body that was refused

	mu     sync.Mutex
	corked bool
	held   []byte
}

// Write holds bytes back while the connection is corked.
func (c *conn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.corked {
		return c.Conn.Write(data)
	}
	c.held = append(c.held, data...)
	return len(data), nil
}

// together sends all that write writes in one system call.
func (c *conn) together(timeout time.Duration, write func() error) error {
	const keptBuffer = 64 << 10
	c.mu.Lock()
	c.corked = true
	c.mu.Unlock()
	err := write()

	c.mu.Lock()
	defer c.mu.Unlock()
	if err = errors.Join(err, c.SetWriteDeadline(time.Now().Add(timeout))); err == nil {
		_, err = c.Conn.Write(c.held)
	}
	if c.corked, c.held = false, c.held[:0]; cap(c.held) > keptBuffer {
		c.held = nil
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
