package session

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/health"
)

var otherPanic = deck.Problem{
	Code: "actor_restarted", Warning: true,
	Message: "the actor of a device, judge or task panicked and was restarted",
	Fix:     "report a bug with the panic from the log",
}

func newActorSystem(problems *health.Problems) *actor.ActorSystem {
	// The library's own lines repeat whole messages, prompts included; the actor logs what matters.
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	// Its registry starts as 1,024 sharded maps, which take 3 MB while empty. One is plenty.
	registry := system.ProcessRegistry.LocalPIDs
	for _, other := range registry.LocalPIDs[1:] {
		other.IterCb(registry.LocalPIDs[0].Set)
	}
	registry.LocalPIDs = slices.Clone(registry.LocalPIDs[:1])
	system.Root.WithGuardian(&restarter{actor.NewExponentialBackoffStrategy(time.Minute, 10*time.Millisecond), problems})
	return system
}

// restarter guards every actor that names no guardian of its own. The library's default says nothing, and stops one for good at its eleventh panic in ten seconds.
type restarter struct {
	backoff  actor.SupervisorStrategy
	problems *health.Problems
}

func (r *restarter) HandleFailure(system *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID, stats *actor.RestartStatistics, cause, message any) {
	r.problems.Report(otherPanic, "message", fmt.Sprintf("%T", message), "panic", fmt.Sprint(cause))
	r.backoff.HandleFailure(system, supervisor, child, stats, cause, message)
}
