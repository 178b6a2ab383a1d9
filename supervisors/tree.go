package supervisors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/thejerf/suture/v4"

	"deckd/actors/deck"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// A service that has run this long starts again from the first backoff.
	healthyAfter = time.Minute
	stopTimeout  = 5 * time.Second
)

// tree is a suture supervisor of layers. Each layer needs those before it, so they stop in reverse.
type tree struct {
	log    *slog.Logger
	root   *suture.Supervisor
	layers []*layer
}

type layer struct {
	*suture.Supervisor
	log      *slog.Logger
	token    suture.ServiceToken
	services []*service
}

func newTree(log *slog.Logger) *tree {
	return &tree{log: log, root: suture.New("deckd", spec(log))}
}

// spec turns suture's own backoff off, since it would make one failing service delay its siblings.
func spec(log *slog.Logger) suture.Spec {
	return suture.Spec{
		FailureThreshold: math.MaxFloat64, Timeout: stopTimeout,
		EventHook: func(event suture.Event) {
			if event.Type() == suture.EventTypeStopTimeout {
				log.Error("a service did not stop", "event", event.String())
			}
		},
	}
}

func (t *tree) layer(name string) *layer {
	l := &layer{Supervisor: suture.New(name, spec(t.log)), log: t.log}
	l.token = t.root.Add(l.Supervisor)
	t.layers = append(t.layers, l)
	return l
}

// add supervises a service, which starts once after is closed, if that is given.
func (l *layer) add(name string, after <-chan struct{}, serve func(context.Context) error) *service {
	s := &service{name: name, after: after, serve: serve, log: l.log, state: "stopped"}
	l.services = append(l.services, s)
	l.Add(s)
	return s
}

// start runs the tree until the function that it returns is called.
func (t *tree) start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := t.root.ServeBackground(ctx)
	return func() {
		for _, l := range slices.Backward(t.layers) {
			if err := t.root.RemoveAndWait(l.token, stopTimeout); err != nil {
				t.log.Error("a layer did not stop", "layer", l.Name, "error", err)
			}
		}
		cancel()
		<-stopped
	}
}

func (t *tree) node() deck.Node {
	root := deck.Node{Name: t.root.Name, Kind: "supervisor", State: "running"}
	for _, l := range t.layers {
		node := deck.Node{Name: l.Name, Kind: "supervisor", State: "running"}
		for _, s := range l.services {
			node.Children = append(node.Children, s.node())
		}
		root.Children = append(root.Children, node)
	}
	return root
}

// service gives a function its own backoff, and remembers its failures.
type service struct {
	name     string
	after    <-chan struct{}
	serve    func(context.Context) error
	children func() []deck.Node
	log      *slog.Logger

	mu        sync.Mutex
	state     string
	restarts  int
	lastError string
	failedAt  time.Time
	backoff   time.Duration
}

func (s *service) String() string { return s.name }

// Serve implements suture.Service.
func (s *service) Serve(ctx context.Context) error {
	if s.after != nil {
		select {
		case <-s.after:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s.mu.Lock()
	s.state = "running"
	s.mu.Unlock()
	began := time.Now()
	err := s.serveSafely(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	deck.Sleep(ctx, s.failed(err, time.Since(began)))
	return err
}

func (s *service) serveSafely(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			s.log.Error("a service panicked", "service", s.name, "stack", string(debug.Stack()))
		}
	}()
	if err := s.serve(ctx); err != nil {
		// Flattened, since suture takes a context's error in the chain for a request not to restart.
		return errors.New(err.Error())
	}
	return errors.New("stopped by itself")
}

// failed records a failure and returns how long to wait. A repeat of the same one is logged only for debugging.
func (s *service) failed(err error, ran time.Duration) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log.Error
	if ran > healthyAfter {
		s.backoff = 0
	} else if err.Error() == s.lastError {
		log = s.log.Debug
	}
	log("a service failed", "service", s.name, "error", err)
	s.state, s.restarts, s.lastError, s.failedAt = "restarting", s.restarts+1, err.Error(), time.Now().UTC()
	s.backoff = min(max(2*s.backoff, firstBackoff), maxBackoff)
	return s.backoff
}

func (s *service) node() deck.Node {
	s.mu.Lock()
	node := deck.Node{Name: s.name, Kind: "service", State: s.state, Restarts: s.restarts, LastError: s.lastError}
	s.mu.Unlock()
	if s.children != nil {
		node.Children = s.children()
	}
	return node
}

// problems names the services that are waiting to restart.
func (t *tree) problems() (problems []deck.Problem) {
	for _, l := range t.layers {
		for _, s := range l.services {
			s.mu.Lock()
			if s.state == "restarting" {
				problems = append(problems, deck.Problem{
					Code: "service_failing", Message: "the service " + s.name + " keeps failing",
					Fix: "`deckctl tree` shows its error", Count: s.restarts, LastAt: s.failedAt,
				})
			}
			s.mu.Unlock()
		}
	}
	return problems
}
