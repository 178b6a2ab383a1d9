//go:build chaos

package supervisors

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/judge/grade"
	"deckd/actors/session"
	"deckd/actors/session/fold"
	"deckd/actors/task"
)

// traps is a folder in which a file makes the part of deckd that it names panic once. Only bench/chaos builds it in.
type traps string

func (d *daemon) setTraps(sessions *session.Sessions) {
	t := traps(os.Getenv("DECKD_CHAOS_TRAPS"))
	if t == "" {
		return
	}
	sessions.Fold = func(state fold.State, event deck.Event) (fold.State, fold.Outcome) {
		if t.spring("session"); event.Kind == deck.KindPrompt && strings.HasPrefix(event.Text, "Poison") {
			panic("chaos: poison")
		}
		return fold.Apply(state, event)
	}
	sessions.System().Root.WithSpawnMiddleware(t.inActors)
	d.tasks.Runner = trappedRunner{d.tasks.Runner, t}
	if judges := d.api.Judges; judges != nil {
		judges.Asked = trappedModel{judges.Asked, t}
	}
	drivers := d.api.Devices.Drivers
	drivers[deck.SerialDevice] = trappedDriver{drivers[deck.SerialDevice], t}
	for _, l := range d.tree.layers {
		for _, s := range l.services {
			s.serve = t.during("service-"+s.name, s.serve)
		}
	}
}

func (t traps) sprung(name string) bool { return os.Remove(filepath.Join(string(t), name)) == nil }

func (t traps) spring(name string) {
	if t.sprung(name) {
		panic("chaos: " + name)
	}
}

// during cuts long work short with a panic.
func (t traps) during(name string, work func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithCancel(ctx)
		sprung := make(chan bool, 1)
		go func() {
			defer close(sprung)
			defer cancel()
			for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
				if t.sprung(name) {
					sprung <- true
					return
				}
			}
		}()
		err := work(ctx)
		if cancel(); len(sprung) > 0 {
			panic("chaos: " + name)
		}
		return err
	}
}

// inActors has a Receive panic at its end, by the name of its actor's package, so that the actor is restarted.
func (t traps) inActors(spawn actor.SpawnFunc) actor.SpawnFunc {
	trap := actor.WithReceiverMiddleware(func(receive actor.ReceiverFunc) actor.ReceiverFunc {
		return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
			receive(ctx, envelope)
			if kind, _, _ := strings.Cut(strings.TrimPrefix(fmt.Sprintf("%T", envelope.Message), "*"), "."); kind != "actor" {
				t.spring("actor-" + kind)
			}
		}
	})
	return func(system *actor.ActorSystem, id string, props *actor.Props, parent actor.SpawnerContext) (*actor.PID, error) {
		return spawn(system, id, props.Configure(trap), parent)
	}
}

type trappedRunner struct {
	task.Runner
	traps
}

func (r trappedRunner) Run(ctx context.Context, job task.Job) (deck.TaskCheck, error) {
	r.spring("task")
	return r.Runner.Run(ctx, job)
}

type trappedModel struct {
	grade.Model
	traps
}

func (m trappedModel) Ask(ctx context.Context, prompt grade.Prompt) (grade.Reply, error) {
	m.spring("judge")
	return m.Model.Ask(ctx, prompt)
}

type trappedDriver struct {
	device.Driver
	traps
}

func (d trappedDriver) Open(link *device.Link) device.Port {
	return trappedPort{d.Driver.Open(link), d.traps}
}

type trappedPort struct {
	device.Port
	traps
}

func (p trappedPort) Serve(ctx context.Context) error { return p.during("device", p.Port.Serve)(ctx) }
