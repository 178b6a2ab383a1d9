package board_test

import (
	"bytes"
	"fmt"
	"testing"

	"deckd/actors/board"
	"deckd/actors/deck"
)

func TestAClientOfALargeBoardGetsEveryPatchWhenAllMachinesGoAndReturn(t *testing.T) {
	const sessions = 5000
	b := board.New()
	follower := b.Follow(0)
	defer follower.Close()
	follower.Take(nil)
	for n := range sessions {
		b.Relay("rack", deck.Session{ID: fmt.Sprint("s", n), State: deck.Idle}, nil, nil)
	}
	for _, away := range []bool{true, false} {
		b.ChangeRelayed("rack", func(_ string, session *deck.Session) { session.Unreachable = away })
	}
	patches := follower.Take(nil)
	if len(patches) != 3*sessions {
		t.Fatalf("it got %d messages", len(patches))
	}
	for n, patch := range patches[:sessions] {
		if !bytes.Contains(patch, fmt.Appendf(nil, `"id":"s%d"`, n)) {
			t.Fatalf("patch %d is %s", n, patch)
		}
	}
}
