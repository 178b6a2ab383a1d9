package order

import (
	"flag"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/deck"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAnyMovesGiveTheOrderAskedFor(t *testing.T) {
	compare := func(a, b deck.Session) int { return deck.CompareSessions(&a, &b) }
	rapid.Check(t, func(t *rapid.T) {
		byHand := rapid.Bool().Draw(t, "by hand")
		board := make([]deck.Session, rapid.IntRange(1, 6).Draw(t, "sessions"))
		for i := range board {
			if board[i] = (deck.Session{ID: strconv.Itoa(i), StartedAt: time.Unix(int64(i), 0)}); byHand {
				board[i].Pin = rapid.SampledFrom([]int{-deck.MaxPin, -1, 0, 1, 5, deck.MaxPin}).Draw(t, "pin")
			}
		}
		slices.SortFunc(board, compare)
		for range 8 {
			from, to := rapid.IntRange(0, len(board)-1).Draw(t, "from"), rapid.IntRange(0, len(board)-1).Draw(t, "to")
			moved := board[from]
			board = slices.Insert(slices.Delete(board, from, from+1), to, moved)
			for i, weight := range weigh(board, to) {
				if from == to && weight != board[i].Pin || weight > 0 && !byHand || max(weight, -weight) > deck.MaxPin {
					t.Fatalf("session %d got %d", i, weight)
				}
				board[i].Pin = weight
			}
			if !slices.IsSortedFunc(board, compare) {
				t.Fatalf("%+v", board)
			}
		}
	})
}
