package journal_test

import (
	"context"
	"log/slog"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/actors/journal"
	"deckd/actors/session/fold"
)

type batchLog []*journal.Batch

func (l *batchLog) Write(_ context.Context, batch *journal.Batch) error {
	*l = append(*l, batch)
	return nil
}

func TestAStopDoesNotWaitForTheSnapshotOfALastEntry(t *testing.T) {
	var written batchLog
	j := journal.New(&written, 0, health.New(slog.New(slog.DiscardHandler)))
	j.Append(journal.Entry{Events: []deck.Event{{}}, State: new(fold.New("s", "claude")), Committed: func() {}})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := j.Serve(stopped); err != nil || len(written) != 1 || len(written[0].Snapshots) != 1 {
		t.Fatalf("%v, with %d batches; want one that has the snapshot", err, len(written))
	}
}
