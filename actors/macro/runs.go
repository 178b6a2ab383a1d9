package macro

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

const (
	// outputBytes is how much of the end of a command's output is kept.
	outputBytes          = 64 << 10
	maxRunning, keptRuns = 8, 32
	longestWait          = 25 * time.Second
)

// Runs holds the commands that run, and the last that have ended.
type Runs struct {
	mu       sync.Mutex
	runs     []*run
	stopping bool
	work     sync.WaitGroup
}

type run struct {
	of, key string // what runs, and the command that asked for it
	scope   deck.Scope
	stop    context.CancelCauseFunc
	lasting atomic.Bool   // a restart of deckd would end no process of it
	read    chan struct{} // signalled when someone has fetched its end

	mu sync.Mutex
	deck.Run
	output  []byte
	changed chan struct{} // closed and replaced at each change
}

func (r *run) change(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.Version++
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *run) Write(data []byte) (int, error) {
	r.change(func() {
		r.output = append(r.output, data...)
		if over := len(r.output) - outputBytes; over > 0 {
			r.output, r.Clipped = r.output[over:], true
		}
	})
	return len(data), nil
}

func (r *run) finish(state deck.RunState, code *int, note string) {
	r.change(func() { r.State, r.ExitCode, r.Note = state, code, note })
}

func (r *run) view() (deck.Run, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	view := r.Run
	view.Output = strings.ToValidUTF8(string(r.output), "\ufffd")
	return view, r.changed
}

func (r *run) going() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.State == deck.RunGoing
}

// start does the work, which must finish the run, unless the same is under way or has been asked for.
func (s *Runs) start(command deck.Command, r *run, work func(context.Context, *run)) (deck.Run, error) {
	if command.Key != "" {
		r.key = deck.Digest(command.By.Name, command.Key)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	running := 0
	for _, other := range s.runs {
		going := other.going()
		if other.of == r.of && other.Dir == r.Dir && (going || r.key != "" && other.key == r.key) {
			view, _ := other.view()
			return view, nil
		}
		if going {
			running++
		}
	}
	switch {
	case s.stopping:
		return deck.Run{}, errLeaving
	case running >= maxRunning:
		return deck.Run{}, deck.Errorf(deck.TooMany, "%d commands are running already; wait for one, or stop it", maxRunning)
	case len(s.runs) >= keptRuns:
		oldest := slices.IndexFunc(s.runs, func(other *run) bool { return !other.going() })
		s.runs = slices.Delete(s.runs, oldest, oldest+1)
	}
	ctx, stop := context.WithCancelCause(context.Background())
	r.ID, r.Version, r.State = deck.NewID(time.Now()), 1, deck.RunGoing
	r.stop, r.changed, r.read = stop, make(chan struct{}), make(chan struct{}, 1)
	s.runs = append(s.runs, r)
	begun := r.Run
	s.work.Go(func() {
		defer stop(nil)
		work(ctx, r)
	})
	return begun, nil
}

func (s *Runs) find(by deck.Scope, id string) (*run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		if r.ID == id && by.Includes(r.scope) {
			return r, nil
		}
	}
	return nil, deck.Errorf(deck.NotFound, "deckd has no such run; it may have restarted since")
}

// Await returns a run once it has ended or its version is past after, or as it is after a while.
func (s *Runs) Await(ctx context.Context, by deck.Scope, id string, after int) (deck.Run, error) {
	r, err := s.find(by, id)
	if err != nil {
		return deck.Run{}, err
	}
	view, changed := r.view()
	if view.State == deck.RunGoing && view.Version <= after {
		select {
		case <-changed:
		case <-time.After(longestWait):
		case <-ctx.Done():
			return view, ctx.Err()
		}
		view, _ = r.view()
	}
	if view.State != deck.RunGoing {
		select {
		case r.read <- struct{}{}:
		default:
		}
	}
	return view, nil
}

// Stop tells a run to end.
func (s *Runs) Stop(by deck.Scope, id string) (deck.Run, error) {
	r, err := s.find(by, id)
	if err != nil {
		return deck.Run{}, err
	}
	r.stop(nil)
	view, _ := r.view()
	return view, nil
}

// Busy counts the runs that a restart of deckd would end.
func (s *Runs) Busy() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		if r.going() && !r.lasting.Load() {
			count++
		}
	}
	return count
}

var errLeaving = deck.Errorf(deck.Unavailable, "deckd is stopping")

// Serve gives the runs their lifetime.
func (s *Runs) Serve(ctx context.Context) error {
	<-ctx.Done()
	s.mu.Lock()
	s.stopping = true
	for _, r := range s.runs {
		r.stop(errLeaving)
	}
	s.mu.Unlock()
	s.work.Wait()
	return nil
}
