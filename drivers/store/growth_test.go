package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/journal"
	"deckd/actors/ledger"
	"deckd/actors/session/fold"
)

// manyRows take a page each, so that a scan of them shows in a count of pages.
const manyRows = 600

var wide = strings.Repeat("x", 2500)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// readsFewPages holds each read to a tenth of the pages of a scan.
func readsFewPages(t *testing.T, db database, reads map[string]func() error) {
	t.Helper()
	db.reader.SetMaxOpenConns(1)
	pages := func() (count int) {
		conn, err := db.reader.Conn(t.Context())
		check(t, err)
		check(t, conn.Raw(func(raw any) error {
			hits, _, err := raw.(sqlite.DBStatus).Status(sqlite.DBStatusCacheHit, true)
			misses, _, failure := raw.(sqlite.DBStatus).Status(sqlite.DBStatusCacheMiss, true)
			count = hits + misses
			return errors.Join(err, failure)
		}), conn.Close())
		return count
	}
	for name, read := range reads {
		pages()
		check(t, read())
		if count := pages(); count == 0 || count > manyRows/10 {
			t.Errorf("%s reads %d pages", name, count)
		}
	}
}

func failureOf[T any](_ T, err error) error { return err }

func TestReadsDoNotScanTheStore(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s, err := OpenSQLite(ctx, filepath.Join(t.TempDir(), "store.db"))
	check(t, err)
	defer s.Close()
	var batch journal.Batch
	var change episode.Change
	for i := range manyRows {
		id, at := fmt.Sprintf("s%04d", i), time.Unix(int64(1e9+i), 0)
		state := &fold.State{ID: id, Name: "title " + id, Phase: deck.Ended, Since: at, Reason: wide}
		batch.Snapshots = append(batch.Snapshots, journal.Snapshot{State: state, First: 1, Through: manyRows * blockSize})
		batch.Events = append(batch.Events, deck.Event{ID: id, N: int64((i + 1) * blockSize), Session: "s0000"})
		change.Records = append(change.Records, &episode.Record{Episode: deck.Episode{ID: id, Session: id, Title: wide, EndedAt: at, Boundary: deck.StillOpen}})
	}
	check(t, s.Write(ctx, &batch), s.SaveEpisodes(ctx, change))
	episodes := func(filter episode.Filter) func() error {
		return func() error { return s.Episodes(ctx, filter, func(*episode.Record) {}) }
	}
	readsFewPages(t, s.database, map[string]func() error{
		"a session by prefix":       func() error { return failureOf(s.EndedSessions(ctx, "s0001", 5)) },
		"a session by title":        func() error { return failureOf(s.EndedSessions(ctx, "title s0001", 5)) },
		"the newest ended sessions": func() error { return failureOf(s.EndedSessions(ctx, "", 5)) },
		"the pins":                  func() error { return failureOf(s.PinnedSessions(ctx)) },
		"the given names":           func() error { return failureOf(s.GivenNames(ctx)) },
		"the end of a timeline":     func() error { return failureOf(s.Events(ctx, "s0000", 0, 0, 3)) },
		"the episodes of a task":    episodes(episode.Filter{Task: "7"}),
		"the episodes of a band":    episodes(episode.Filter{Band: "fail"}),
		"the judged episodes":       episodes(episode.Filter{Only: episode.Judged}),
		"the labelled episodes":     episodes(episode.Filter{Only: episode.Labelled}),
		"the parked episodes":       episodes(episode.Filter{Only: episode.Parked}),
	})
	if all, err := s.Events(ctx, "s0000", 0, 0, 2*manyRows); err != nil || len(all) != manyRows || all[0].ID != "s0000" {
		t.Errorf("the whole timeline has %d of %d events: %v", len(all), manyRows, err)
	}
}

func TestReadsDoNotScanTheHistory(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	h, err := OpenSQLiteHistory(ctx, filepath.Join(t.TempDir(), "history.db"))
	check(t, err)
	defer h.Close()
	var conversations []*ledger.Conversation
	var keys []ledger.Key
	for i := range manyRows {
		c := &ledger.Conversation{Key: ledger.Key(i + 1), ID: fmt.Sprint("s", i), Title: "short", FirstPrompt: wide, Entries: 1, UpdatedAt: time.Unix(int64(1e9+i), 0)}
		conversations, keys = append(conversations, c), append(keys, c.Key)
	}
	check(t, h.Update(ctx, func(tx ledger.Tx) error { return tx.SaveConversations(conversations) }))
	readsFewPages(t, h.database, map[string]func() error{
		"the newest":            func() error { return failureOf(h.Recent(ctx, ledger.Filter{}, nil, 0, 5)) },
		"the newest among many": func() error { return failureOf(h.Recent(ctx, ledger.Filter{}, keys, 0, 5)) },
		"the heads":             func() error { return failureOf(h.Heads(ctx)) },
		"a label":               func() error { return failureOf(h.Labelled(ctx, "none", "s12")) },
		"their count":           func() error { return failureOf(h.CountConversations(ctx)) },
	})
}
