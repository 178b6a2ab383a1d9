package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/journal"
	"deckd/actors/session/fold"
	"deckd/drivers/store"
	"deckd/drivers/store/storetest"
)

const awkward = "nul\x00 bad\xff '?' %_ 数据"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type backend struct {
	open func() (*store.Store, error)
	raw  func() *sql.DB
}

// onBoth runs one test on an empty SQLite file and on an empty PostgreSQL database.
func onBoth(t *testing.T, test func(*testing.T, backend)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "a b#c%d.db")
		test(t, backend{
			func() (*store.Store, error) { return store.OpenSQLite(t.Context(), path) },
			func() *sql.DB { return must(sql.Open("sqlite", path)) },
		})
	})
	t.Run("postgres", func(t *testing.T) {
		url := storetest.Postgres(t)
		test(t, backend{
			func() (*store.Store, error) { return store.OpenPostgres(t.Context(), url) },
			func() *sql.DB { return must(sql.Open("pgx", url)) },
		})
	})
}

func state(id, title string, kinds ...deck.Kind) *fold.State {
	s := fold.New(id, "claude")
	for _, kind := range kinds {
		s, _ = fold.Apply(s, deck.Event{Kind: kind, Source: deck.FromHook, At: time.Now(), Facts: deck.Facts{Title: title}})
	}
	return &s
}

func write(t *testing.T, s *store.Store, batch *journal.Batch) {
	t.Helper()
	if err := s.Write(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
}

func numbers(events []deck.Event) (list []int64) {
	for _, event := range events {
		list = append(list, event.N)
	}
	return list
}

func TestABatchSurvivesReopeningAndARepeat(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, s := t.Context(), must(b.open())
		batch := &journal.Batch{
			Requests:   []deck.Request{{ID: "r1", Status: deck.Open}, {ID: "r1", Status: deck.Sent, Summary: awkward}},
			Audit:      []deck.AuditEntry{{ID: "a1", Who: "x"}, {ID: "a2", Who: "y"}, {ID: "a3", Who: "z"}},
			ReplayFrom: 10,
			Snapshots: []journal.Snapshot{
				{State: state("live", awkward, deck.KindPrompt), First: 1, Through: 9},
				{State: state("over", awkward, deck.KindEnd), First: 1, Through: 1},
			},
		}
		for n := range int64(11) {
			batch.Events = append(batch.Events, deck.Event{ID: fmt.Sprintf("e%02d", n), N: n + 1, Session: "live", Text: awkward})
		}
		write(t, s, batch)
		write(t, s, batch)
		s.Close()
		s = must(b.open())
		defer s.Close()

		snapshots, events, err := s.Recover(ctx)
		if err != nil || len(snapshots) != 1 || snapshots[0].State.ID != "live" || snapshots[0].Through != 9 || !slices.Equal(numbers(events), []int64{10, 11}) {
			t.Fatalf("recovered %+v and %v: %v", snapshots, numbers(events), err)
		}
		if want := strings.ToValidUTF8(awkward, "\ufffd"); events[0].Text != want || events[0].ID != "e09" || events[0].Session != "live" {
			t.Errorf("got %+v", events[0])
		}
		if must(s.LastEventNumber(ctx)) != 11 || must(s.NewestEventID(ctx)) != "e10" || !must(s.HasEvent(ctx, "e03")) || must(s.HasEvent(ctx, "e99")) {
			t.Error("the events are not all there, once")
		}
		if got := must(s.Request(ctx, "r1")); got.Status != deck.Sent {
			t.Errorf("got %+v", got)
		}
		if got := must(s.Audit(ctx, "a3", 1)); len(got) != 1 || got[0].Who != "y" || len(must(s.Audit(ctx, "", 9))) != 3 {
			t.Errorf("got %+v", got)
		}
		for name, want := range map[string]int{"": 1, "ov": 1, awkward: 1, "%": 0, "o_": 0, "live": 0} {
			if got := must(s.EndedSessions(ctx, name, 5)); len(got) != want {
				t.Errorf("%q matches %d ended sessions, want %d", name, len(got), want)
			}
		}
		if _, err := s.Session(ctx, awkward); deck.CodeOf(err) != deck.NotFound {
			t.Errorf("got %v", err)
		}
		if err := s.Shrink(ctx); err != nil {
			t.Error(err)
		}
	})
}

func TestATimelinePagesAcrossBlocks(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		mine := []int64{3, 4095, 4096, 9000, 50_000}
		batch := &journal.Batch{Snapshots: []journal.Snapshot{{State: state("mine", "", deck.KindPrompt), First: 3, Through: 3}}}
		for _, n := range mine {
			batch.Events = append(batch.Events,
				deck.Event{ID: fmt.Sprint("m", n), N: n, Session: "mine"}, deck.Event{ID: fmt.Sprint("o", n), N: n + 2, Session: "other"})
		}
		write(t, s, batch)
		for _, c := range []struct {
			after, before int64
			limit         int
			want          []int64
		}{{0, 0, 9, mine}, {0, 0, 2, mine[3:]}, {0, 9000, 2, mine[1:3]}, {4095, 0, 9, mine[2:]}, {50_000, 0, 9, nil}, {1<<63 - 1, 0, 9, nil}} {
			if got := numbers(must(s.Events(t.Context(), "mine", c.after, c.before, c.limit))); !slices.Equal(got, c.want) {
				t.Errorf("%+v: got %v", c, got)
			}
		}
	})
}

func TestDevices(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		ctx, s := t.Context(), must(b.open())
		defer s.Close()
		first := s.ChangeDevices(ctx, map[string]deck.Device{"old": {ID: "kept"}, "other": {ID: "gone"}}, nil)
		second := s.ChangeDevices(ctx, map[string]deck.Device{"new": {ID: "kept", Scope: deck.ScopeView}}, []string{"gone"})
		if got := must(s.Devices(ctx)); first != nil || second != nil || len(got) != 1 || got["new"].Scope != deck.ScopeView {
			t.Fatalf("got %+v, %v, %v", got, first, second)
		}
		set := deck.PasswordStatus{Set: true}
		for _, password := range []access.Password{{PasswordStatus: set, Salt: "a"}, {PasswordStatus: set, Salt: "b"}, {}} {
			if err := s.SetPassword(ctx, password); err != nil || must(s.Password(ctx)).Salt != password.Salt {
				t.Fatalf("%+v: %v", password, err)
			}
		}
	})
}

func TestAStoreFromANewerDeckdIsLeftAlone(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		must(b.open()).Close()
		db := b.raw()
		must(db.Exec(`INSERT INTO deckd_version (version_id, is_applied) VALUES (999, true)`))
		db.Close()
		if _, err := b.open(); err == nil || !strings.Contains(err.Error(), "update deckd") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestTwoDaemonsCannotShareADatabase(t *testing.T) {
	t.Parallel()
	url := storetest.Postgres(t)
	defer must(store.OpenPostgres(t.Context(), url)).Close()
	if _, err := store.OpenPostgres(t.Context(), url); err == nil || !strings.Contains(err.Error(), "another deckd") {
		t.Fatalf("got %v", err)
	}
}

func TestErrorsKeepThePassword(t *testing.T) {
	for _, url := range []string{"postgres://u:hush@[bad/db", "postgres://u:hush@/db?host=" + t.TempDir()} {
		if _, err := store.OpenPostgres(context.Background(), url); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v", err)
		}
	}
}
