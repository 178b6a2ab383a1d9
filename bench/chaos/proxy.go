//go:build linux

package main

import (
	"net"
	"sync"
	"sync/atomic"
)

// proxy is the network between deckd and its hub.
type proxy struct {
	net.Listener
	// flow is locked to hold up all bytes.
	flow sync.RWMutex
	// era rises to lose the connections so far: they stay open, and carry nothing more.
	era atomic.Int64
}

func newProxy(target string) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{Listener: listener}
	go func() {
		for near, err := p.Accept(); err == nil; near, err = p.Accept() {
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			era := p.era.Load()
			go p.carry(near, far, era)
			go p.carry(far, near, era)
		}
	}()
	return p, nil
}

func (p *proxy) carry(from, to net.Conn, era int64) {
	defer from.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		p.flow.RLock()
		lost := p.era.Load() != era
		p.flow.RUnlock()
		if err != nil {
			if !lost {
				_ = to.Close()
			}
			return
		}
		if !lost {
			_, _ = to.Write(buffer[:n]) // The other direction finds it closed.
		}
	}
}
