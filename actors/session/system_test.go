package session_test

import (
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/session"
)

func TestAnotherFeaturesActorOutlivesManyPanicsAndIsReported(t *testing.T) {
	const panics = 12
	r := newRig(t, session.Options{})
	root := r.System().Root
	pid := root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch message := ctx.Message().(type) {
		case int:
			panic(message)
		case string:
			ctx.Respond(message)
		}
	}))
	for n := range panics {
		root.Send(pid, n)
	}
	if err := root.RequestFuture(pid, "alive?", time.Minute).Wait(); err != nil {
		t.Fatal(err)
	}
	if problems := r.Problems.List(); len(problems) != 1 || problems[0].Count != panics {
		t.Errorf("the problems are %+v", problems)
	}
}
