package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// guests are the real agents that keep a connection to deckd, which no stand-in could price.
// Each is installed first, and opened after setup.
var guests = map[string]func(*lab.Lab) (open func(...string) *lab.Console){
	"codex": func(l *lab.Lab) func(...string) *lab.Console {
		codex := l.Codex()
		return func(args ...string) *lab.Console {
			codex.Serve()
			return codex.Open(args...)
		}
	},
	"opencode": func(l *lab.Lab) func(...string) *lab.Console { return l.Opencode().Open },
}

// hostGuests connects each guest to the home's deckd and gives it one turn.
func hostGuests(l *lab.Lab) {
	var opens []func(...string) *lab.Console
	for _, install := range guests {
		opens = append(opens, install(l))
	}
	l.Deckctl("setup", "--yes", "--no-service")
	for _, open := range opens {
		open().Prompt(model.Say("Resting."))
	}
	awaitGuests(l)
}

// awaitGuests makes sure that the fleet is whole, and that each guest rests within deckd's reach.
func awaitGuests(l *lab.Lab) {
	l.Eventually(func() error {
		live := lab.Call(l, ops.ListSessions, ops.SessionFilter{})
		for name := range guests {
			if !slices.ContainsFunc(live, func(s deck.Session) bool {
				return s.Agent == name && s.Activity == deck.Done && slices.Contains(s.Can, deck.CanSteer)
			}) {
				return fmt.Errorf("deckd has no idle, connected session of %s", name)
			}
		}
		return lab.Unless(len(live) == fleetSize, "deckd has %d sessions, want %d", len(live), fleetSize)
	})
}

// inLab runs steps that are written for tests, and returns their failure.
func (b *bench) inLab(home *lab.Home, steps func(*lab.Lab)) error {
	return caught(func() { steps(&lab.Lab{Home: home, T: tester{bench: b}}) })
}

// tester is the part of testing.TB that the lab uses. A failure unwinds to caught.
type tester struct {
	testing.TB
	bench *bench
}

type failure struct{ error }

func caught(steps func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	steps()
	return nil
}

func (tester) Helper()                             {}
func (tester) Failed() bool                        { return false }
func (tester) Logf(format string, args ...any)     { fmt.Fprintf(os.Stderr, format+"\n", args...) }
func (tester) Fatal(args ...any)                   { panic(failure{errors.New(fmt.Sprint(args...))}) }
func (t tester) Error(args ...any)                 { t.Fatal(args...) }
func (t tester) Fatalf(format string, args ...any) { t.Fatal(fmt.Sprintf(format, args...)) }
func (t tester) Errorf(format string, args ...any) { t.Fatalf(format, args...) }
func (t tester) Skipf(format string, args ...any)  { t.Fatalf(format, args...) }
func (t tester) Context() context.Context          { return t.bench.ctx }
func (t tester) Cleanup(undo func())               { t.bench.onClose(func() error { return caught(undo) }) }
