package android

import (
	"context"
	"fmt"
	"net"
	"strconv"
)

// Tunnels carries devices' connections to the API. They come in by a loopback port of their own,
// since on deckd's usual one they would pass for those of the user who runs adb.
type Tunnels chan net.Conn

// open listens on a free port. When ctx ends, it closes with all its connections.
func (t Tunnels) open(ctx context.Context) (port string, broken <-chan error, err error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", nil, fmt.Errorf("open the tunnel's port: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	failed := make(chan error, 1)
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				failed <- fmt.Errorf("accept on the tunnel's port: %w", err)
				return
			}
			select {
			case t <- tunnelled{conn, context.AfterFunc(ctx, func() { _ = conn.Close() })}:
			case <-ctx.Done():
			}
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), failed, nil
}

type tunnelled struct {
	*net.TCPConn
	forget func() bool
}

func (c tunnelled) Close() error {
	c.forget()
	return c.TCPConn.Close()
}
