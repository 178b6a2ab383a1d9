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
	"sync/atomic"
	"time"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/relay/wire"
)

// Record is what is stored of a worker.
type Record struct {
	deck.Machine
	Links  int64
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
	// SaveMachine counts one more link, and leaves the cursor alone.
	SaveMachine(ctx context.Context, machine deck.Machine) (Record, error)
	// Deliver stores in order. An event that is there already is passed over.
	Deliver(ctx context.Context, deliveries []Delivery) error
	// RelayedSessions lists the live ones. EndedRelayed lists the newest others that have name as title or id prefix.
	RelayedSessions(ctx context.Context) ([]Stored, error)
	EndedRelayed(ctx context.Context, name string, limit int) ([]Stored, error)
	// RelayedRequest returns the brief of a request, as it was last heard of, and its machine.
	RelayedRequest(ctx context.Context, id string) (machine string, request deck.Request, err error)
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
	// Leads is false on a replica that follows another. Peers, where there can be any, is set before Serve.
	Leads bool
	Peers Peers
	// Chain is this machine's id, followed by those of the hubs above it.
	Chain func() []string
	// Admitted reports whether a device still exists.
	Admitted func(device string) bool
	Fleet    FleetStore
	// OnAlerts, set on the leader before Serve, hears that workers may have handed some over.
	OnAlerts func()
}

// Hub is safe for concurrent use. It costs nothing until a worker connects.
type Hub struct {
	Options
	pending chan parcel
	recent  recent

	// Meter counts the commits of what workers send.
	Meter health.Meter

	alertKinds atomic.Pointer[[]deck.AlertKind]
	figuring   sync.Mutex

	admitting sync.Mutex
	// showing keeps the board and the other replicas in one order. It comes before mu.
	showing sync.Mutex

	mu       sync.RWMutex
	machines map[string]*machine // by id
}

type machine struct {
	deck.Machine
	serial int64
	// While it is reachable, it has a link here or to another replica.
	link    *link
	replica string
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
		h.machines[record.ID] = &machine{Machine: record.Machine, serial: record.Links}
	}
	stored, err := h.Store.RelayedSessions(ctx)
	for _, session := range stored {
		if m := h.machines[session.Machine]; m != nil && h.Admitted(m.Device) {
			view := Dress(&m.Machine, session.View)
			h.Board.Relay(m.ID, view.Session, view.Open, nil)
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

// Machine finds the one that a caller names. A name goes before an id, since a worker chooses its id and could take another's name for it.
func (h *Hub) Machine(name string) (deck.Machine, error) {
	if name == h.Own.Name {
		return h.Own, nil
	}
	id := name
	h.mu.RLock()
	for _, m := range h.machines {
		if m.Name == name && h.Admitted(m.Device) {
			id = m.ID
		}
	}
	h.mu.RUnlock()
	return h.MachineByID(id)
}

// MachineByID finds one even if its token is gone.
func (h *Hub) MachineByID(id string) (deck.Machine, error) {
	if id == h.Own.ID {
		return h.Own, nil
	}
	if m := h.machine(id); m.ID != "" {
		return m.Machine, nil
	}
	return deck.Machine{}, deck.Errorf(deck.NotFound, "no machine is named %q; `deckctl machines` lists them", deck.Line(id, deck.NameLimit))
}

// Revoked takes a machine's sessions off the board once its token is gone. What it has sent stays.
func (h *Hub) Revoked(device deck.Device) {
	var ended []Delivery
	h.mu.RLock()
	for _, m := range h.machines {
		if m.Device == device.ID {
			h.Board.ChangeRelayed(m.ID, endSession)
			h.dropTasks(m.ID)
			h.Board.Changed(deck.MachinesTopic, "")
			ended = append(ended, Delivery{m.ID, wire.Batch{Live: &[]string{}}})
		}
	}
	h.mu.RUnlock()
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	if err := h.Store.Deliver(ctx, ended); err != nil {
		h.Log.Warn("a revoked machine's sessions were not stored as ended", "machine", device.Name, "error", err)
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
func (h *Hub) Dial(id string) (line Line, err error) {
	m := h.machine(id)
	if m.Reachable && m.link == nil {
		line, err = h.Peers.Dial(m.replica, id)
	} else {
		line, err = h.DialOwn(id)
	}
	if err != nil {
		err = Unreachable(m.Machine)
	}
	return line, err
}

// DialOwn is Dial for a worker that is linked to this replica.
func (h *Hub) DialOwn(id string) (Line, error) {
	m := h.machine(id)
	if m.link == nil {
		return Line{}, Unreachable(m.Machine)
	}
	conn, err := m.link.streams.Open()
	return Line{conn, m.link.clock()}, err
}

func (h *Hub) machine(id string) machine {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return *cmp.Or(h.machines[id], &machine{})
}

// Unreachable refuses a command that has not been sent.
func Unreachable(m deck.Machine) error {
	return deck.Errorf(deck.Unavailable, "the machine %s is out of reach, so nothing was sent to it", m.Name)
}
