package ledger_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/ledger"
	"deckd/drivers/agent/claude"
	"deckd/drivers/store"
	"deckd/drivers/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// perToken prices every token of the model "priced".
type perToken deck.Money

func (p perToken) Price(r *deck.Response) (deck.Money, bool) {
	if r.USOnly {
		p *= 2
	}
	return deck.Money(r.Sum()) * deck.Money(p), r.Model == "priced"
}

func (p perToken) Fingerprint() string { return fmt.Sprint(int64(p)) }

// desk is a ledger on a real store that reads a Claude Code folder.
type desk struct {
	*ledger.Ledger
	t       *testing.T
	home    string
	store   *store.History
	reports chan deck.Report
	stop    func()
}

func onBoth(t *testing.T, test func(*desk)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(onSQLite(t)) })
	t.Run("postgres", func(t *testing.T) {
		test(newDesk(t, must(store.OpenPostgresHistory(t.Context(), storetest.Postgres(t)))))
	})
}

func onSQLite(t *testing.T) *desk {
	return newDesk(t, must(store.OpenSQLiteHistory(t.Context(), filepath.Join(t.TempDir(), "history.db"))))
}

func newDesk(t *testing.T, history *store.History) *desk {
	d := &desk{t: t, home: t.TempDir(), store: history, reports: make(chan deck.Report, 100), stop: func() {}}
	d.start(1000)
	t.Cleanup(func() {
		d.stop()
		history.Close()
	})
	return d
}

func (d *desk) start(prices perToken) {
	d.stop()
	d.Ledger = ledger.New(ledger.Options{
		Store: d.store, Archives: map[string]deck.Archive{"claude": claude.Archive{Home: d.home}}, Prices: prices,
		Problems: health.New(slog.New(slog.DiscardHandler)), ProjectOf: func(dir string) string { return dir },
		Report: func(_ context.Context, reports ...deck.Report) error {
			for _, report := range reports {
				d.reports <- report
			}
			return nil
		},
	})
	ctx, cancel := context.WithCancel(context.Background())
	var services sync.WaitGroup
	for _, serve := range []func(context.Context) error{d.CountUsage, d.IndexText, d.FollowLive} {
		services.Go(func() {
			if err := serve(ctx); err != nil {
				d.t.Error(err)
			}
		})
	}
	d.stop = func() { cancel(); services.Wait() }
}

type row = map[string]any

var noon = time.Date(2026, 8, 31, 12, 0, 0, 0, time.UTC)

func response(id, model string, at time.Time, output int) row {
	return row{"type": "assistant", "uuid": fmt.Sprint(id, output), "timestamp": at, "cwd": "/src/app", "message": row{
		"id": fmt.Sprintf("msg_%024s", id), "model": model, "usage": row{"input_tokens": 1, "output_tokens": output},
	}}
}

func prompt(second int, text string) row {
	return row{"type": "user", "uuid": fmt.Sprint("u", second), "timestamp": noon.Add(time.Duration(second) * time.Second), "cwd": "/src/app", "message": row{"content": text}}
}

func (d *desk) path(name string) string {
	return filepath.Join(d.home, "projects", "app", name+".jsonl")
}

func (d *desk) add(name string, rows ...row) {
	if err := os.MkdirAll(filepath.Dir(d.path(name)), 0o700); err != nil {
		d.t.Fatal(err)
	}
	file := must(os.OpenFile(d.path(name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	defer file.Close()
	for _, r := range rows {
		must(file.Write(append(must(json.Marshal(r)), '\n')))
	}
}

func (d *desk) remove(name string) {
	if err := os.Remove(d.path(name)); err != nil {
		d.t.Fatal(err)
	}
}

// wantRows compares a report's keys and output tokens.
func (d *desk) wantRows(query ledger.Query, want string) deck.UsageReport {
	d.t.Helper()
	report := must(d.Usage(d.t.Context(), query))
	got := ""
	for _, r := range report.Rows {
		got += fmt.Sprintf(" %s=%d", r.Key+r.Split, r.Output)
	}
	if got = got[min(1, len(got)):]; got != want {
		d.t.Errorf("%+v gave %q, want %q", query, got, want)
	}
	return report
}
