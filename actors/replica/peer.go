package replica

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// peer is another replica. Its times and flags are under Mesh.mu.
type peer struct {
	id      string
	pipe    *pipe
	streams *yamux.Session
	heard   time.Time
	leads   bool
}

// meet takes up a replica that has spoken for the first time. The caller holds mu.
func (m *Mesh) meet(ctx context.Context, id string) *peer {
	p := &peer{id: id, pipe: &pipe{bus: m.bus, to: id}}
	p.pipe.filled.L = &p.pipe.mu
	config, split := yamux.DefaultConfig(), yamux.Client
	if config.EnableKeepAlive, config.LogOutput = false, io.Discard; id < m.id {
		split = yamux.Server
	}
	p.streams, _ = split(p.pipe, config) // The config is valid.
	go func() {
		for stream, err := p.streams.Accept(); err == nil; stream, err = p.streams.Accept() {
			go m.answer(ctx, stream)
		}
	}()
	m.peers[id] = p
	return p
}

// follow also gives up the one that led before, so that no call waits for it.
func (m *Mesh) follow(leader *peer) {
	m.part(func(p *peer) bool { return p.leads && p != leader })
	m.mu.Lock()
	defer m.mu.Unlock()
	if !leader.leads {
		leader.leads = true
		close(m.met)
		m.met = make(chan struct{})
	}
}

// part gives up the peers that are gone, with their workers.
func (m *Mesh) part(gone func(*peer) bool) {
	var parted []*peer
	m.mu.Lock()
	for id, p := range m.peers {
		if gone(p) {
			delete(m.peers, id)
			m.bus.Send(id, encode(note{Evicted: true}))
			m.evicted[id], parted = true, append(parted, p)
		}
	}
	m.mu.Unlock()
	for _, p := range parted {
		_ = p.streams.Close()
		m.Hub.Forget(p.id)
	}
}

// pipe is the bytes between two replicas. The streams' windows bound what it holds.
type pipe struct {
	bus Bus
	to  string

	mu     sync.Mutex
	filled sync.Cond
	unread bytes.Buffer
	closed bool
}

func (p *pipe) fill(data []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unread.Write(data)
	p.filled.Signal()
}

func (p *pipe) Read(into []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.unread.Len() == 0 && !p.closed {
		p.filled.Wait()
	}
	return p.unread.Read(into)
}

func (p *pipe) Write(data []byte) (int, error) {
	p.bus.Send(p.to, []byte{pipeKind}, data)
	return len(data), nil
}

func (p *pipe) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.filled.Signal()
	return nil
}
