package store_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/journal"
	"deckd/drivers/store"
)

func TestWritesReachTheDatabaseFileLongBeforeTheLogIsFull(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "deckd.db")
	s := must(store.OpenSQLite(t.Context(), path))
	defer s.Close()
	for n := range int64(100) {
		write(t, s, &journal.Batch{Events: []deck.Event{{ID: fmt.Sprint("event-", n), N: n + 1, Session: "live"}}})
	}
	copied := func() bool { return bytes.Contains(must(os.ReadFile(path)), []byte("event-50")) }
	if copied() {
		t.Fatal("the writer made a checkpoint of its own")
	}

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- s.Checkpoint(ctx) }()
	defer func() { stop(); <-ended }()
	for deadline := time.Now().Add(time.Minute); !copied(); time.Sleep(5 * time.Millisecond) {
		if len(ended) > 0 || time.Now().After(deadline) {
			t.Fatal("the events are still only in the log")
		}
	}
}
