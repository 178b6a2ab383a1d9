package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

// burst is sessions that take turns through real hook processes until they are told to finish.
type burst struct {
	sessions []*payload.Session
	turns    []int
	hooks    atomic.Int64
	finish   atomic.Bool
	group    errgroup.Group
}

func startBurst(l *lab.Lab, sessions int) *burst {
	b := &burst{turns: make([]int, sessions)}
	for i := range sessions {
		session := payload.NewSession(l.Work, l.ClaudeDir)
		b.sessions = append(b.sessions, session)
		b.group.Go(func() error {
			for ; b.turns[i] == 0 || !b.finish.Load(); b.turns[i]++ {
				for _, event := range session.Turn(b.turns[i]) {
					if output, err := l.HookCommand(event).CombinedOutput(); err != nil || len(output) > 0 {
						return fmt.Errorf("a hook printed %q: %w", output, err)
					}
					b.hooks.Add(1)
				}
			}
			return nil
		})
	}
	l.T.Cleanup(func() { _ = b.stop() })
	return b
}

func (b *burst) stop() error {
	b.finish.Store(true)
	return b.group.Wait()
}

func (b *burst) awaitMore(l *lab.Lab, hooks int64) {
	goal := b.hooks.Load() + hooks
	l.Eventually(func() error { return lab.Unless(b.hooks.Load() >= goal, "the burst has stalled") })
}

// wantWhole checks that each session's timeline holds each of its events once.
func (b *burst) wantWhole(l *lab.Lab) {
	for i, session := range b.sessions {
		want := slices.Repeat(turnStory, b.turns[i])
		var events []deck.Event
		l.Eventually(func() (err error) {
			events, err = l.Timeline(l.T.Context(), session.ID)
			return lab.Unless(err == nil && len(events) >= len(want), "session %d has %d of %d events (%v)", i, len(events), len(want), err)
		})
		if got := story(events); !slices.Equal(got, want) {
			l.T.Errorf("session %d has the events %v, want %d turns", i, got, b.turns[i])
		}
		l.AwaitSession(session.ID, "done with its last turn", func(s deck.SessionDetail) bool {
			return s.Activity == deck.Done && strings.Contains(s.Reply, fmt.Sprintf("test %d passes", b.turns[i]-1))
		})
	}
}

func TestKillsMidBurstLoseAndDoubleNothing(t *testing.T) {
	eachStore(t, func(_ *testing.T, l *lab.Lab) {
		daemon := l.Deckd()
		b := startBurst(l, 4)
		for range 3 {
			b.awaitMore(l, 60)
			daemon.Kill()
			b.awaitMore(l, 30)
			daemon = l.Deckd()
		}
		b.awaitMore(l, 30)
		l.Must(b.stop())
		b.wantWhole(l)
	})
}

func TestAHeldRequestOutlivesDeckd(t *testing.T) {
	eachStore(t, func(t *testing.T, l *lab.Lab) {
		daemon := l.Deckd()
		session := payload.NewSession(l.Work, l.ClaudeDir)
		l.Hook(session.Prompt("Make a file."))
		call := session.Shell("touch made.txt")
		l.Hook(call.Pre())
		hook := l.StartHook(call.Ask())
		request := l.AwaitRequest()
		// The board shows a request just before its hook is told that it is held. Another commit lets that pass.
		l.Must(post(l, payload.NewSession(l.Work, l.ClaudeDir).Start()))

		daemon.Kill()
		daemon = l.Deckd()
		l.Must(daemon.Stop())
		l.Deckd()
		if again := l.AwaitRequest(); again.ID != request.ID || hook.Exited() {
			t.Fatalf("request %s came back as %s; its hook has exited: %t", request.ID, again.ID, hook.Exited())
		}
		lab.Call(l, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: deck.Answer{Decision: deck.Deny, Reason: "Not now"}})
		result := l.Wait(hook)
		if result.Code != 0 || !strings.Contains(result.Stdout, `"behavior":"deny"`) || !strings.Contains(result.Stdout, "Not now") || strings.Contains(result.Stdout, "interrupt") {
			t.Errorf("the hook ended with %s", result)
		}
		if asked := l.Events(session.ID, deck.KindRequest); len(asked) != 1 {
			t.Errorf("the request is logged %d times", len(asked))
		}
	})
}
