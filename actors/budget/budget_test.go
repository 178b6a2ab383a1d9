package budget_test

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"deckd/actors/budget"
	"deckd/actors/deck"
)

type response struct {
	at      time.Time
	session string
	usd     float64
}

// world is a ledger whose Refresh counts what has been written by then.
type world struct {
	*budget.Budgets
	stuck bool

	mu               sync.Mutex
	counted, written []response
	told             []string
}

func (*world) Project(context.Context, string) (string, error) { return "", nil }

type noStore struct{}

func (noStore) Budgets(context.Context) ([]budget.Record, error) { return nil, nil }
func (noStore) PutBudget(context.Context, budget.Record) error   { return nil }
func (noStore) RemoveBudget(context.Context, string) error       { return nil }

func (w *world) write(session string, usd float64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written = append(w.written, response{time.Now(), session, usd})
}

func (w *world) Refresh(ctx context.Context, session string) error {
	if w.stuck {
		<-ctx.Done()
		return ctx.Err()
	}
	w.mu.Lock()
	w.counted = w.written
	w.mu.Unlock()
	w.Spent([]string{session})
	return nil
}

func (w *world) Sum(_ context.Context, s deck.Selection) (deck.Totals, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var usd float64
	for _, r := range w.counted {
		if (s.Session == "" || s.Session == r.session) && !r.at.Before(s.From) {
			usd += r.usd
		}
	}
	return deck.Totals{CostUSD: &usd}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T, now func() time.Time, sessions ...string) *world {
	w := new(world)
	w.Budgets = must(budget.Open(t.Context(), budget.Options{
		Store: noStore{}, Ledger: w, Now: now, ProjectOf: filepath.Clean, Counted: func(agent string) bool { return agent == "claude" },
		Reconsider: func(_ context.Context, sessions ...string) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.told = append(w.told, sessions...)
			return nil
		},
	}))
	for _, session := range sessions {
		w.Place(deck.Placement{Session: session, Agent: "claude"})
	}
	go func() { _ = w.Serve(t.Context()) }()
	return w
}

func (w *world) state(session string) deck.BudgetState {
	if alerts, _ := w.Standing(session); len(alerts) > 0 {
		return alerts[0].State
	}
	return deck.WithinBudget
}

// These run on synctest's clock, which starts at midnight UTC and moves only while all is blocked.

func TestOnlyAToolCallNearACapWaitsAndNeverForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, time.Now, "capped", "roomy", "free")
		wait := func(session string, kind deck.Kind) time.Duration {
			began := time.Now()
			w.Check(t.Context(), "claude", session, &deck.Event{Kind: kind})
			return time.Since(began)
		}
		must(w.Set(t.Context(), "me", deck.Cap{Kind: deck.SessionBudget, Target: "capped", CapUSD: 5}))
		must(w.Set(t.Context(), "me", deck.Cap{Kind: deck.SessionBudget, Target: "roomy", CapUSD: 50}))
		if took := wait("free", deck.KindToolStart) + wait("roomy", deck.KindToolStart) + wait("capped", deck.KindPrompt); took > 0 {
			t.Errorf("they waited %s", took)
		}
		w.stuck = true
		if took := wait("capped", deck.KindToolStart); took > 300*time.Millisecond {
			t.Errorf("a busy ledger held the hook for %s", took)
		}
		w.stuck = false
		time.AfterFunc(100*time.Millisecond, func() { w.write("capped", 5) })
		if wait("capped", deck.KindToolStart); w.state("capped") != deck.BudgetExceeded || w.state("roomy") != deck.WithinBudget {
			t.Error("a response that was written after its hook did not stop its own call, and only that")
		}
	})
}

func TestADayEndsAtLocalMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kathmandu := must(time.LoadLocation("Asia/Kathmandu"))
		w := newWorld(t, func() time.Time { return time.Now().In(kathmandu) }, "a", "b")
		w.Place(deck.Placement{Session: "simulated", Agent: "sim"})
		must(w.Set(t.Context(), "me", deck.Cap{Kind: deck.DayBudget, CapUSD: 5}))
		w.write("over long ago", 6)
		must(0, w.Refresh(t.Context(), "over long ago"))
		time.Sleep(18*time.Hour + 15*time.Minute - time.Second)
		a, _ := w.Standing("a")
		b, _ := w.Standing("b")
		if len(a) != 1 || len(b) != 1 || a[0].Inbox == b[0].Inbox || !strings.Contains(a[0].Text, "midnight") || w.state("simulated") != deck.WithinBudget {
			t.Fatalf("before midnight: %+v and %+v", a, b)
		}
		w.mu.Lock()
		w.told = nil
		w.mu.Unlock()
		time.Sleep(2 * time.Second)
		if synctest.Wait(); w.state("a") != deck.WithinBudget || len(w.told) != 2 {
			t.Errorf("after midnight it is %q, and %q were told", w.state("a"), w.told)
		}
	})
}

func TestPeriodsEndWithTheLocalCalendar(t *testing.T) {
	// A Saturday before a Sunday that has no 00:00.
	saturday := time.Date(2027, 9, 4, 23, 30, 0, 0, must(time.LoadLocation("America/Santiago")))
	w := newWorld(t, func() time.Time { return saturday })
	for period, want := range map[deck.Period]string{deck.Daily: "09-05 01:00", deck.Weekly: "09-06 00:00", "": "10-01 00:00"} {
		set := must(w.Set(t.Context(), "me", deck.Cap{Kind: deck.ProjectBudget, Target: t.TempDir(), Period: period, CapUSD: 1}))
		if got := set.ResetsAt.In(saturday.Location()).Format("01-02 15:04"); got != want {
			t.Errorf("%q resets at %s, want %s", period, got, want)
		}
	}
}
