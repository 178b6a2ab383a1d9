// Package replica joins the deckds that share a database, so that each has the whole board and can reach any other's workers.
//
// One of them leads, by a lock of the database. It alone runs what must happen once, such as crons, tasks and alerts, and
// decides every command. The others take workers' links, store what those send, serve the board, and pass the rest to the leader.
package replica

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/hub"
)

const (
	// A replica that has peers speaks at least every beat, and one that is silent for patience is taken for gone.
	beat     = time.Second
	patience = 5 * time.Second
	rejoin   = 200 * time.Millisecond
)

// Bus delivers each replica's messages to a receiver in order and without loss, or else ends.
type Bus interface {
	// Send never blocks. Without a receiver, the message is for all others.
	Send(to string, parts ...[]byte)
	Serve(ctx context.Context, receive func(from string, message []byte)) error
}

// The first byte of a message.
const (
	noteKind = 'n'
	pipeKind = 'p'
)

// note is what replicas tell each other.
type note struct {
	Beat *pulse `json:"beat,omitempty"`
	// Evicted tells a replica that it was taken for gone, and has missed messages since.
	Evicted bool                 `json:"evicted,omitempty"`
	Devices bool                 `json:"devices,omitempty"`
	Changed *deck.ChangedMessage `json:"changed,omitempty"`
	News    *hub.News            `json:"news,omitempty"`
}

type pulse struct {
	Leads   bool `json:"leads,omitempty"`
	Watched bool `json:"watched,omitempty"`
}

// Options wire a Mesh to the rest of deckd.
type Options struct {
	Leads bool
	Join  func(ctx context.Context, id string) (Bus, error)
	Hub   *hub.Hub
	Board *board.Board
	Log   *slog.Logger
	// ReloadDevices, on a follower, reads the devices again.
	ReloadDevices func(context.Context) error
}

// Mesh is safe for concurrent use.
type Mesh struct {
	Options
	calls   chan Call
	devices chan struct{}
	watcher *board.Follower

	mu      sync.RWMutex
	id      string
	bus     Bus
	peers   map[string]*peer
	evicted map[string]bool
	met     chan struct{} // closed once the leader is known
	awake   time.Time     // when it last looked after its peers
	cutOff  bool          // it has lost the bus while it had peers, one of which may lead by now
}

// New returns a Mesh that has yet to join.
func New(options Options) *Mesh {
	return &Mesh{Options: options, calls: make(chan Call), devices: make(chan struct{}, 1), watcher: options.Board.Watcher(), met: make(chan struct{})}
}

// Serve keeps in touch with the other replicas. Alone, it only listens.
func (m *Mesh) Serve(ctx context.Context) error {
	for last := ""; ctx.Err() == nil; {
		if err := m.join(ctx); ctx.Err() == nil && err.Error() != last {
			last = err.Error()
			m.Log.Warn("out of touch with the other replicas", "error", last)
		}
		deck.Sleep(ctx, rejoin)
	}
	return nil
}

// join runs under a new id each time, since nothing that was under way can go on after a gap.
func (m *Mesh) join(ctx context.Context) error {
	id := strings.ToLower(rand.Text()[:12])
	bus, err := m.Join(ctx, id)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	m.mu.Lock()
	m.id, m.bus, m.peers, m.evicted, m.cutOff = id, bus, map[string]*peer{}, map[string]bool{}, false
	m.mu.Unlock()
	bus.Send("", encode(note{Beat: m.pulse()}))
	deck.Signal(m.devices)
	newPeer := make(chan struct{}, 1)
	var upkeep sync.WaitGroup
	upkeep.Go(func() { end(m.keepUp(ctx, newPeer)) })
	end(bus.Serve(ctx, func(from string, message []byte) {
		if err := m.receive(ctx, from, message, newPeer); err != nil {
			end(err)
		}
	}))
	upkeep.Wait()
	m.mu.Lock()
	m.cutOff = len(m.peers) > 0
	m.mu.Unlock()
	m.part(func(*peer) bool { return true })
	return context.Cause(ctx)
}

func (m *Mesh) pulse() *pulse { return &pulse{Leads: m.Leads, Watched: m.Leads && m.Board.Watched()} }

func encode(n note) []byte {
	text, _ := json.Marshal(n) // It is plain data.
	return append([]byte{noteKind}, text...)
}

func (m *Mesh) tell(n note) {
	m.mu.RLock()
	bus, alone := m.bus, len(m.peers) == 0
	m.mu.RUnlock()
	if !alone {
		bus.Send("", encode(n))
	}
}

// Tell implements hub.Peers.
func (m *Mesh) Tell(news hub.News) { m.tell(note{News: &news}) }

// Changed passes on what the leader tells its own stream's clients.
func (m *Mesh) Changed(topic deck.Topic, id string) {
	m.tell(note{Changed: &deck.ChangedMessage{Patch: deck.Patch{ID: id}, Topic: topic}})
}

// DevicesChanged has the others read them again.
func (m *Mesh) DevicesChanged() { m.tell(note{Devices: true}) }

func (m *Mesh) keepUp(ctx context.Context, newPeer <-chan struct{}) error {
	for {
		var tick <-chan time.Time
		if m.Peers() > 0 {
			tick = time.After(beat)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-newPeer:
		case <-tick:
		case <-m.devices:
			if m.ReloadDevices != nil {
				if err := m.ReloadDevices(ctx); err != nil {
					return err
				}
			}
		}
		m.mu.Lock()
		stalled := m.stalled()
		if !stalled {
			m.awake = time.Now()
		}
		if m.mu.Unlock(); stalled {
			return errStalled
		}
		m.tell(note{Beat: m.pulse()})
		m.part(func(p *peer) bool { return time.Since(p.heard) > patience })
	}
}

var (
	errStalled = errors.New("this replica has stood still for too long")
	errEvicted = errors.New("another replica has not heard from this one for too long")
)

// stalled means that the calls which wait for this replica have been given up, and must not be carried out late. The caller holds mu.
func (m *Mesh) stalled() bool { return len(m.peers) > 0 && time.Since(m.awake) > patience }

// Peers counts the other replicas.
func (m *Mesh) Peers() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.peers)
}

func (m *Mesh) receive(ctx context.Context, from string, message []byte, newPeer chan<- struct{}) error {
	var n note
	if message[0] == noteKind {
		if err := json.Unmarshal(message[1:], &n); err != nil {
			return err
		}
	}
	if n.Evicted { // Also from one that this has evicted, or two could wait for each other for ever.
		return errEvicted
	}
	p, known, err := m.sender(ctx, from)
	if p == nil {
		return err
	}
	if !known {
		if m.Hub.Retell(); m.Leads {
			m.DevicesChanged() // It was told nothing until now.
		}
		deck.Signal(newPeer)
	}
	switch {
	case message[0] == pipeKind:
		p.pipe.fill(message[1:])
	case n.Devices:
		deck.Signal(m.devices)
	case n.Changed != nil:
		m.Board.Changed(n.Changed.Topic, n.Changed.ID)
	case n.News != nil:
		m.Hub.Hear(from, *n.News)
	case n.Beat != nil && n.Beat.Leads && !m.Leads:
		m.watcher.SetWatching(n.Beat.Watched)
		m.follow(p)
	}
	return nil
}

// sender returns nil for one whose messages no longer count.
func (m *Mesh) sender(ctx context.Context, id string) (p *peer, known bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stalled() {
		return nil, false, errStalled
	} else if m.evicted[id] {
		return nil, false, nil
	}
	if p, known = m.peers[id]; !known {
		m.awake, p = time.Now(), m.meet(ctx, id)
	}
	p.heard = time.Now()
	return p, known, nil
}
