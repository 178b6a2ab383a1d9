package server

import (
	"net"
	"sync"
)

// lineListener yields connections that come over another, as those of a hub or a follower do.
type lineListener[T any] struct {
	lines  <-chan T
	wrap   func(T) *conn
	closed chan struct{}
	once   sync.Once
}

func listenTo[T any](lines <-chan T, wrap func(T) *conn) net.Listener {
	return &lineListener[T]{lines: lines, wrap: wrap, closed: make(chan struct{})}
}

func (l *lineListener[T]) Accept() (net.Conn, error) {
	select {
	case line := <-l.lines:
		return l.wrap(line), nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *lineListener[T]) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *lineListener[T]) Addr() net.Addr { return &net.TCPAddr{} }
