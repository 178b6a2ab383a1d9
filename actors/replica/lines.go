package replica

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/netip"
	"time"

	"deckd/actors/deck"
	"deckd/actors/hub"
)

// leaderPatience is how long a call waits for a leader, as while one takes over.
const leaderPatience = 3 * time.Second

// Caller is what a follower knows of a client whose call it passes on. The leader checks the credential itself.
type Caller struct {
	Owner   bool       `json:"owner,omitempty"` // on the follower's Unix socket
	Address netip.Addr `json:"address,omitzero"`
	Remote  bool       `json:"remote,omitempty"`
	Origin  string     `json:"origin,omitempty"`
	Panel   string     `json:"panel,omitempty"`
	URL     string     `json:"url,omitempty"` // the follower's on loopback
}

// Call is a connection on which a follower passes on one call.
type Call struct {
	net.Conn
	Caller
}

// preface opens a line: to a worker that is linked to the replica, or else to its API.
type preface struct {
	Worker string    `json:"worker,omitempty"`
	Caller Caller    `json:"caller,omitzero"`
	Clock  time.Time `json:"clock,omitzero"` // in the answer: the worker's
}

func writePreface(line net.Conn, p preface) error {
	text, _ := json.Marshal(p)                                                                   // It is plain data.
	_, err := line.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), text...)) //nolint:gosec // Headers are shorter.
	return err
}

func readPreface(line net.Conn) (p preface, err error) {
	var size uint16
	if err := errors.Join(line.SetReadDeadline(time.Now().Add(patience)), binary.Read(line, binary.BigEndian, &size)); err != nil {
		return p, err
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(line, text); err != nil {
		return p, err
	}
	return p, errors.Join(line.SetReadDeadline(time.Time{}), json.Unmarshal(text, &p))
}

// Calls yields the followers' calls, for the leader's API to serve.
func (m *Mesh) Calls() <-chan Call { return m.calls }

func (m *Mesh) answer(ctx context.Context, line net.Conn) {
	asked, err := readPreface(line)
	switch {
	case err == nil && asked.Worker != "":
		if worker, err := m.Hub.DialOwn(asked.Worker); err == nil {
			_ = writePreface(line, preface{Clock: worker.Clock}) // A line that is closed ends the splice.
			Splice(line, worker)
		}
	case err == nil && m.Leads:
		select {
		case m.calls <- Call{line, asked.Caller}:
			return
		case <-ctx.Done():
		}
	}
	_ = line.Close()
}

// Splice copies both ways until either ends, and closes both.
func Splice(a, b net.Conn) {
	carry := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_, _ = to.SetReadDeadline(time.Now()), to.Close()
	}
	done := make(chan struct{})
	go func() { defer close(done); carry(a, b) }()
	carry(b, a)
	<-done
}

func open(p *peer, asked preface) (net.Conn, error) {
	line, err := p.streams.Open()
	if err != nil {
		return nil, err
	}
	if err := writePreface(line, asked); err != nil {
		return nil, errors.Join(err, line.Close())
	}
	return line, nil
}

// Dial implements hub.Peers.
func (m *Mesh) Dial(replica, worker string) (hub.Line, error) {
	m.mu.RLock()
	p := m.peers[replica]
	m.mu.RUnlock()
	if p == nil {
		return hub.Line{}, errors.New("its replica is gone")
	}
	line, err := open(p, preface{Worker: worker})
	if err != nil {
		return hub.Line{}, err
	}
	answer, err := readPreface(line)
	if err != nil {
		return hub.Line{}, errors.Join(err, line.Close())
	}
	return hub.Line{Conn: line, Clock: answer.Clock}, nil
}

func (m *Mesh) leader() (*peer, <-chan struct{}) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, p := range m.peers {
		if p.leads {
			return p, nil
		}
	}
	return nil, m.met
}

// Ready reports whether this replica is in touch with the one that leads, or leads and can be sure of it.
func (m *Mesh) Ready() bool {
	leader, _ := m.leader()
	m.mu.RLock()
	defer m.mu.RUnlock()
	return leader != nil || m.Leads && !m.cutOff
}

// AwaitReady gives a replica that is not ready a moment, as while another takes over.
func (m *Mesh) AwaitReady() error {
	if _, met := m.leader(); !m.Ready() {
		select {
		case <-met:
		case <-time.After(leaderPatience):
		}
	}
	if !m.Ready() {
		return errOutOfTouch
	}
	return nil
}

var errOutOfTouch = deck.Errorf(deck.Unavailable, "this replica is out of touch with the database or the replica that leads, so nothing was done; try again")

// DialLeader opens a line for one call to the leader's API.
func (m *Mesh) DialLeader(caller Caller) (net.Conn, error) {
	if leader, _ := m.leader(); leader != nil {
		if line, err := open(leader, preface{Caller: caller}); err == nil {
			return line, nil
		}
	}
	return nil, errOutOfTouch
}
