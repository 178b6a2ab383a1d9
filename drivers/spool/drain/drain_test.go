package drain_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/drivers/spool"
	"deckd/drivers/spool/drain"
)

// serve drains a folder until the test ends, and yields the ids and gaps that it finds.
func serve(t *testing.T, dir string) <-chan string {
	found := make(chan string, 4096)
	d := &drain.Drain{
		Dir: dir, Problems: health.New(slog.New(slog.DiscardHandler)), Drained: func() {},
		Gap: func(_ context.Context, _ time.Time, text string) error { found <- text; return nil },
		Commit: func(_ context.Context, hooks []deck.Hook) error {
			for _, hook := range hooks {
				found <- hook.ID
			}
			return nil
		},
	}
	done := make(chan error)
	go func() { done <- d.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return found
}

func add(dir, id string) error {
	return spool.Append(dir, deck.Hook{Agent: "claude", ID: id, At: time.Now(), Payload: []byte("{\n\t\"a\": 1\n}\n")})
}

func TestHooksThatWriteDuringADrainLoseNothingAndKeepTheirOrder(t *testing.T) {
	const hooks, each = 8, 200
	dir := t.TempDir()
	found := serve(t, dir)
	var writers sync.WaitGroup
	for hook := range hooks {
		writers.Go(func() {
			for i := range each {
				if err := add(dir, fmt.Sprint(hook, " ", i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	var next [hooks]int
	for range hooks * each {
		var hook, i int
		got := <-found
		if _, err := fmt.Sscan(got, &hook, &i); err != nil || i != next[hook] {
			t.Fatalf("got %q, want number %d", got, next[hook])
		}
		next[hook]++
	}
}

func TestAFailedCommitKeepsTheEventsForTheNextTry(t *testing.T) {
	dir, refused := t.TempDir(), errors.New("store down")
	failing := &drain.Drain{Dir: dir, Drained: func() {}, Commit: func(context.Context, []deck.Hook) error { return refused }}
	if err := errors.Join(add(dir, "first"), failing.Serve(t.Context()), add(dir, "second")); !errors.Is(err, refused) {
		t.Fatal(err)
	}
	if found := serve(t, dir); <-found != "first" || <-found != "second" {
		t.Fatal("the events came out of order")
	}
}

func TestALostEventIsCountedThoughAnotherHookStallsWithTheCount(t *testing.T) {
	dir := t.TempDir()
	other, err := os.Create(filepath.Join(dir, spool.LostFile))
	if err != nil || !spool.TryOwn(other) {
		t.Fatal("the count cannot be locked", err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = other.Close() })
	if err := spool.CountLost(dir); err != nil {
		t.Fatal(err)
	}
	if gap := <-serve(t, dir); !strings.HasPrefix(gap, "1 event(s)") {
		t.Errorf("got %q", gap)
	}
}

func TestATornRecordCostsOnlyItselfAndAFullSpoolLeavesAGap(t *testing.T) {
	dir := t.TempDir()
	events := filepath.Join(dir, spool.EventsFile)
	if err := errors.Join(os.WriteFile(events, []byte("\nclaude\ttorn\t17"), 0o600), add(dir, "whole"), os.Truncate(events, spool.MaxBytes)); err != nil {
		t.Fatal(err)
	}
	if add(dir, "lost") == nil || add(dir, "lost too") == nil {
		t.Fatal("the spool grew past its limit")
	}
	found := serve(t, dir)
	if first, second := <-found, <-found; first != "whole" || !strings.HasPrefix(second, "2 event(s)") {
		t.Fatalf("got %q and %q", first, second)
	}
}
