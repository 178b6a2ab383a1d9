// Package hub takes the links of workers: it shows their sessions, stores what they send, and carries calls to them.
package hub

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/relay/wire"
)

// Record is what is stored of a worker.
type Record struct {
	deck.Machine
	Cursor wire.Cursor
}

// Delivery is a part of a worker's feed that is stored whole or not at all.
type Delivery struct {
	Machine string
	wire.Batch
}

// Stored is a relayed session as the hub last heard of it.
type Stored struct {
	Machine string
	View    wire.View
}

// Store keeps what workers have sent.
type Store interface {
	Machines(ctx context.Context) ([]Record, error)
	// SaveMachine leaves the stored cursor alone, and returns it.
	SaveMachine(ctx context.Context, machine deck.Machine) (wire.Cursor, error)
	// Deliver stores in order. An event that is there already is passed over.
	Deliver(ctx context.Context, deliveries []Delivery) error
	// RelayedSessions lists the live ones. EndedRelayed lists the newest others that have name as title or id prefix.
	RelayedSessions(ctx context.Context) ([]Stored, error)
	EndedRelayed(ctx context.Context, name string, limit int) ([]Stored, error)
	// RelayedEvents is session.Store's Events.
	RelayedEvents(ctx context.Context, session board.Origin, after, before int64, limit int) ([]deck.Event, error)
}

// Options wire a Hub to the rest of deckd.
type Options struct {
	Store    Store
	Board    *board.Board
	Problems *health.Problems
	Log      *slog.Logger
	// Own is this deckd's machine.
	Own deck.Machine
	// Chain is this machine's id, followed by those of the hubs above it.
	Chain func() []string
	// Admitted reports whether a device still exists.
	Admitted func(device string) bool
}

// Hub is safe for concurrent use. It costs nothing until a worker connects.
type Hub struct {
	Options
	pending chan parcel

	admitting sync.Mutex

	mu       sync.RWMutex
	machines map[string]*machine // by id
}

type machine struct {
	deck.Machine
	link *link // nil while it is away
}

// Open shows the workers' sessions as they were last heard of.
func Open(ctx context.Context, options Options) (*Hub, error) {
	h := &Hub{Options: options, pending: make(chan parcel), machines: map[string]*machine{}}
	records, err := h.Store.Machines(ctx)
	if err != nil || len(records) == 0 {
		return h, err
	}
	for _, record := range records {
		record.Reachable = false
		h.machines[record.ID] = &machine{Machine: record.Machine}
	}
	stored, err := h.Store.RelayedSessions(ctx)
	for _, session := range stored {
		if m := h.machines[session.Machine]; m != nil && h.Admitted(m.Device) {
			h.show(&m.Machine, session.View)
		}
	}
	return h, err
}

// Active reports whether any worker has ever connected.
func (h *Hub) Active() bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return len(h.machines) > 0
}

// Machines lists this one, and then by name the workers that have a token.
func (h *Hub) Machines() []deck.Machine {
	var workers []deck.Machine
	h.mu.RLock()
	for _, m := range h.machines {
		workers = append(workers, m.Machine)
	}
	h.mu.RUnlock()
	workers = slices.DeleteFunc(workers, func(m deck.Machine) bool { return !h.Admitted(m.Device) })
	for i := range workers {
		workers[i].Sessions = h.Board.CountRelayed(workers[i].ID)
	}
	slices.SortFunc(workers, func(a, b deck.Machine) int { return strings.Compare(a.Name, b.Name) })
	own := h.Own
	own.Sessions, _ = h.Board.Count()
	return append([]deck.Machine{own}, workers...)
}

// Machine finds one by its id or name.
func (h *Hub) Machine(name string) (deck.Machine, error) {
	if name == h.Own.ID || name == h.Own.Name {
		return h.Own, nil
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	if m := h.machines[name]; m != nil {
		return m.Machine, nil
	}
	for _, m := range h.machines {
		if m.Name == name && h.Admitted(m.Device) {
			return m.Machine, nil
		}
	}
	return deck.Machine{}, deck.Errorf(deck.NotFound, "no machine is named %q; `deckctl machines` lists them", deck.Line(name, deck.NameLimit))
}

// Revoked takes a machine's sessions off the board once its token is gone. What it has sent stays.
func (h *Hub) Revoked(device deck.Device) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, m := range h.machines {
		if m.Device == device.ID {
			h.Board.ChangeRelayed(m.ID, endSession)
			h.Board.Changed(deck.MachinesTopic, "")
		}
	}
}

func endSession(_ string, session *deck.Session) {
	session.State, session.Can = deck.Ended, []deck.Ability{}
}

// Line is a connection for one call to a worker.
type Line struct {
	net.Conn
	// Clock is no later than the worker's was when the line was opened.
	Clock time.Time
}

// Dial opens a line, or refuses at once if the machine is away.
func (h *Hub) Dial(_ context.Context, id string) (Line, error) {
	h.mu.RLock()
	m := *cmp.Or(h.machines[id], &machine{})
	h.mu.RUnlock()
	if m.link == nil {
		return Line{}, Unreachable(m.Machine)
	}
	conn, err := m.link.streams.Open()
	if err != nil {
		return Line{}, Unreachable(m.Machine)
	}
	return Line{conn, m.link.clock()}, nil
}

// Unreachable refuses a command that has not been sent.
func Unreachable(m deck.Machine) error {
	return deck.Errorf(deck.Unavailable, "the machine %s is out of reach, so nothing was sent to it", m.Name)
}
