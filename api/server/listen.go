package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"syscall"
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
