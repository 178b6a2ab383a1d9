// Package sim runs simulated agents. They speak Claude Code's hook format and go through the real path.
package sim

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"deckd/actors/board"
	"deckd/actors/deck"
	"deckd/actors/ingest"
	"deckd/drivers/watch"
)

// Name is the simulated agent's name in deckd.
const Name = "sim"

const (
	defaultSessions = 6
	maxSessions     = 1000
)

// Simulator starts and stops the simulated agents.
type Simulator struct {
	hooks   *ingest.Hooks
	board   *board.Board
	orders  chan order
	running atomic.Bool
	inboxes sync.Map // of each agent, by session
}

type order struct {
	sessions int
	done     chan error
}

// New returns a simulator with no agents.
func New(hooks *ingest.Hooks, board *board.Board) *Simulator {
	return &Simulator{hooks: hooks, board: board, orders: make(chan order)}
}

// Start replaces the simulated agents. They are on the board when it returns.
func (s *Simulator) Start(ctx context.Context, sessions int) error {
	if sessions < 0 || sessions > maxSessions {
		return deck.Errorf(deck.Invalid, "sessions must be between 1 and %d", maxSessions)
	}
	return s.order(ctx, cmp.Or(sessions, defaultSessions))
}

// Stop ends the simulated agents.
func (s *Simulator) Stop(ctx context.Context) error { return s.order(ctx, 0) }

// Running reports whether there are simulated agents.
func (s *Simulator) Running() bool { return s.running.Load() }

func (s *Simulator) order(ctx context.Context, sessions int) error {
	o := order{sessions, make(chan error, 1)}
	select {
	case s.orders <- o:
		return <-o.done
	case <-ctx.Done():
		return deck.Errorf(deck.Unavailable, "the simulator is not running; see `deckctl tree`")
	}
}

// Serve carries out orders. Simulated agents do not outlive it.
func (s *Simulator) Serve(ctx context.Context) error {
	stop := func() {}
	defer func() { stop() }()
	if err := s.endAll(ctx); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case o := <-s.orders:
			stop()
			err := s.endAll(ctx)
			if err == nil {
				stop, err = s.launch(ctx, o.sessions)
			}
			o.done <- err
		}
	}
}

func (s *Simulator) launch(ctx context.Context, sessions int) (stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	var agents sync.WaitGroup
	for i := 0; i < sessions && err == nil; i++ {
		a := newAgent(s.hooks, i)
		if err = a.begin(ctx); err == nil {
			s.inboxes.Store(a.id, a.inbox)
			agents.Go(func() { a.live(ctx) })
		}
	}
	s.running.Store(sessions > 0)
	return func() {
		cancel()
		agents.Wait()
		s.inboxes.Clear()
		s.running.Store(false)
	}, err
}

// endAll also clears away the sessions of an earlier run.
func (s *Simulator) endAll(ctx context.Context) error {
	var reports []deck.Report
	for _, session := range s.board.Sessions() {
		if session.Agent == Name {
			reports = append(reports, watch.Report(Name, session.ID, deck.Event{Kind: deck.KindEnd, Text: "the simulation stopped"}))
		}
	}
	return s.hooks.Sessions.ReportAll(ctx, reports...)
}
