package store_test

import (
	"testing"
	"time"

	"deckd/drivers/store"
	"deckd/drivers/store/storetest"
)

func TestALeaseGoesToOneWhoWaitsForItsEnd(t *testing.T) {
	t.Parallel()
	url := storetest.Postgres(t)
	first, err := store.TryLease(t.Context(), url, 0)
	if first == nil {
		t.Fatal("nobody leads, but there is no lease:", err)
	}
	if second, err := store.TryLease(t.Context(), url, 0); second != nil || err != nil {
		t.Fatalf("while another leads it gives %v and %v", second, err)
	}
	time.AfterFunc(100*time.Millisecond, first.Close)
	next, err := store.TryLease(t.Context(), url, time.Minute)
	if next == nil {
		t.Fatal("the lease has ended, but is not given:", err)
	}
	next.Close()
}
