// Package session runs one actor for each live session, and is the only way to change one.
package session

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/journal"
	"deckd/actors/session/fold"
)

// maxInFlight bounds the mailboxes and the journal's queue together. Past it, callers wait until their deadline.
const maxInFlight = 4096

// Store is what sessions read from the store. A missing session or request is a deck.NotFound error.
type Store interface {
	// Recover returns the sessions that were live, and the events that their snapshots may lack.
	Recover(ctx context.Context) ([]journal.Snapshot, []deck.Event, error)
	NewestEventID(ctx context.Context) (string, error)
	HasEvent(ctx context.Context, id string) (bool, error)
	Session(ctx context.Context, id string) (fold.State, error)
	// EndedSessions lists the newest that have name as title or id prefix; an empty name matches all.
	EndedSessions(ctx context.Context, name string, limit int) ([]*fold.State, error)
	// PinnedSessions lists ended sessions, among them all that have a pin.
	PinnedSessions(ctx context.Context) ([]fold.State, error)
	Events(ctx context.Context, session string, after, before int64, limit int) ([]deck.Event, error)
	Request(ctx context.Context, id string) (deck.Request, error)
}

// Observer is told a session's placement when it changes and whenever the session's state does. It must not block.
type Observer func(deck.Placement)

// Options wire Sessions to the rest of deckd.
type Options struct {
	Store    Store
	Journal  *journal.Journal
	Board    *board.Board
	Problems *health.Problems
	Log      *slog.Logger
	Machine  string
	// Hold and BlockingHold are as in the config.
	Hold, BlockingHold time.Duration
	// Budgets may be nil, or be set at any time before Restore.
	Budgets Budgets
	// Rules may be nil, or be set at any time before Restore.
	Rules Rules
	// Access, if set, rules by a session's duty on what no rule denies. Either the use or the request may be nil.
	Access func(session string, use *deck.Use, request *deck.Request) deck.Ruling
	// Chats reaches the sessions that deckd drives. It is set before Restore.
	Chats deck.Control
	// Typist may be nil where no session has a pane, or be set at any time before Restore.
	Typist Typist
	// RestoredAt is when the store last came back from a backup.
	RestoredAt time.Time
	// Fold is fold.Apply, except in tests of what a panic does.
	Fold func(fold.State, deck.Event) (fold.State, fold.Outcome)
}

// Sessions routes reports and commands to the sessions' actors.
type Sessions struct {
	Options
	system    *actor.ActorSystem
	guardian  actor.SupervisorStrategy
	credits   chan struct{}
	reports   *claims
	observers []Observer
	listeners []Observer
	commits   atomic.Int64
	controls  map[string]deck.Control
	couriers  couriers

	mu    sync.Mutex
	homes map[string]*home
}

// New returns Sessions with no actors. Restore comes next.
func New(options Options) *Sessions {
	if options.Fold == nil {
		options.Fold = fold.Apply
	}
	return &Sessions{
		Options: options, system: newActorSystem(options.Problems), guardian: actor.NewRestartingStrategy(),
		credits: make(chan struct{}, maxInFlight), homes: map[string]*home{},
		controls: map[string]deck.Control{}, couriers: newCouriers(),
	}
}

// Observe adds an observer. It comes before Restore.
func (s *Sessions) Observe(observer Observer) { s.observers = append(s.observers, observer) }

// Listen adds an observer that hears of every report and command, even one that changed nothing. It comes before Restore.
func (s *Sessions) Listen(listener Observer) { s.listeners = append(s.listeners, listener) }

// Drive adds the control of an agent. It comes before Restore.
func (s *Sessions) Drive(agent string, control deck.Control) { s.controls[agent] = control }

// Restore puts the sessions that were live back on the board. Replay has no effects.
func (s *Sessions) Restore(ctx context.Context) error {
	newest, err := s.Store.NewestEventID(ctx)
	if err != nil {
		return err
	}
	s.reports = newClaims(newest)
	snapshots, events, err := s.Store.Recover(ctx)
	if err != nil {
		return fmt.Errorf("load sessions: %w", err)
	}
	bySession := map[string][]deck.Event{}
	for _, event := range events {
		bySession[event.Session] = append(bySession[event.Session], event)
	}
	for _, snapshot := range snapshots {
		state, replayed := *snapshot.State, false
		for _, event := range bySession[state.ID] {
			if event.N > snapshot.Through {
				state, replayed = s.replay(state, event), true
			}
		}
		if replayed {
			s.Journal.Append(journal.Entry{State: &state, Irreplaceable: true, Committed: func() {}})
		}
		h := &home{sessions: s, id: state.ID, state: state, live: true, load: func() error { return nil }}
		h.spawn()
		s.homes[h.id] = h
		view := state.View(s.Machine)
		s.Board.Update(&view, nil)
		s.notify(&state)
		if state.Chat.Running {
			s.tell(state.ID, applied{deck.ProcessGone(deck.DeckdStopped)})
		}
		s.resumeOutbox(&state)
	}
	return nil
}

func (s *Sessions) replay(state fold.State, event deck.Event) (after fold.State) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Problems.Report(setAside, "session", state.ID, "event", event.ID, "panic", fmt.Sprint(cause))
			after = state
		}
	}()
	after, _ = s.Fold(state, event)
	return after
}

func (s *Sessions) notify(state *fold.State) {
	for _, observer := range s.observers {
		observer(placement(state))
	}
}

func placement(state *fold.State) deck.Placement {
	return deck.Placement{Session: state.ID, Agent: state.Agent, Seat: state.Seat, State: state.Shown(), Ended: !state.Live()}
}

// Serve gives the actors their lifetime: when ctx ends, each finishes its mailbox and stops.
func (s *Sessions) Serve(ctx context.Context) error {
	<-ctx.Done()
	var stopping []*actor.Future
	s.mu.Lock()
	for _, h := range s.homes {
		if pid := h.pid.Load(); pid != nil {
			stopping = append(stopping, s.system.Root.PoisonFuture(pid))
		}
	}
	s.mu.Unlock()
	for _, future := range stopping {
		if err := future.Wait(); err != nil {
			return fmt.Errorf("stop a session's actor: %w", err)
		}
	}
	return nil
}

// System is the actor system, which other features' actors share.
func (s *Sessions) System() *actor.ActorSystem { return s.system }

// Commits counts the messages that have been handled, which tells a busy daemon from an idle one.
func (s *Sessions) Commits() int64 { return s.commits.Load() }

// Actors lists the actors for the supervision tree.
func (s *Sessions) Actors() []deck.Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	nodes := make([]deck.Node, 0, len(s.homes))
	for _, h := range s.homes {
		nodes = append(nodes, deck.Node{Name: h.id, Kind: "actor", State: "running", Restarts: h.restarts, LastError: h.lastError})
	}
	slices.SortFunc(nodes, func(a, b deck.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}

// result is what a message came to, once it is committed.
type result struct {
	directive     deck.Directive
	held          bool
	typed, hooked bool // the ways by which a stop can reach the agent
	request       deck.Request
	message       deck.Message
	err           error
}

// send queues a message for a session's actor. If it returns nil, committed runs exactly once.
func (s *Sessions) send(ctx context.Context, id string, m message, committed func(result)) error {
	select {
	case s.credits <- struct{}{}:
	case <-ctx.Done():
		return busy
	}
	h := s.enter(id)
	if err := h.load(); err != nil {
		s.leave(h)
		return err
	}
	s.system.Root.Send(h.pid.Load(), &envelope{message: m, committed: committed})
	return nil
}

var busy = deck.Errorf(deck.Unavailable, "deckd could not commit in time; run `deckctl doctor`")

// ask sends a message and waits for its commit.
func (s *Sessions) ask(ctx context.Context, id string, m message) (result, error) {
	done := make(chan result, 1)
	if err := s.send(ctx, id, m, func(r result) { done <- r }); err != nil {
		return result{}, err
	}
	return await(ctx, done)
}

func await(ctx context.Context, done <-chan result) (result, error) {
	select {
	case r := <-done:
		return r, r.err
	case <-ctx.Done():
		return result{}, busy
	}
}

// tell sends a message on deckd's own behalf. It waits for room, since nobody would send it again.
func (s *Sessions) tell(id string, m message) {
	if err := s.send(context.Background(), id, m, func(result) {}); err != nil {
		s.Log.Warn("could not reach a session", "session", id, "error", err)
	}
}
