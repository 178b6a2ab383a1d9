package fold_test

import (
	"fmt"
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
)

// interleave visits each way in which the sources' events can arrive, each source's in their own order.
func interleave(arrived []ev, sources [][]ev, visit func([]ev)) {
	if !slices.ContainsFunc(sources, func(events []ev) bool { return len(events) > 0 }) {
		visit(arrived)
	}
	for i, events := range sources {
		if len(events) > 0 {
			rest := slices.Clone(sources)
			rest[i] = events[1:]
			interleave(append(slices.Clip(arrived), events[0]), rest, visit)
		}
	}
}

// A shell command that is typed with "!" makes a turn of which only the reply has a hook, and a short turn's status can be missed.
func TestEachOfTwoEqualRepliesIsLoggedOnceInAnyOrder(t *testing.T) {
	hooks := []ev{stamped(20, reply), stamped(60, reply)}
	statuses := []ev{
		stamped(10, status(deck.Working)), stamped(30, status(deck.Idle)), stamped(50, status(deck.Working)), stamped(70, status(deck.Idle)),
	}
	begun, _, _, _ := play(stamped(1, prompt))
	for _, lag := range []int{-1, 1} {
		written := []ev{stamped(20+lag, transcript(reply)), stamped(60+lag, transcript(reply))}
		for missed := range 1 << (len(statuses) - 1) {
			var read []ev
			for i, event := range statuses {
				if missed>>i&1 == 0 {
					read = append(read, event)
				}
			}
			interleave(nil, [][]ev{hooks, written, read}, func(events []ev) {
				state, replies, order := begun, 0, ""
				for _, event := range events {
					var outcome fold.Outcome
					if state, outcome = fold.Apply(state, complete(event, 0)); outcome.Effect == fold.Logged && event.Kind == deck.KindReply {
						replies++
					}
					order += fmt.Sprintf(" %s@%v", complete(event, 0).Source, event.At.Sub(epoch).Seconds())
				}
				if shown := state.View("m").State; replies != 2 || shown != deck.Idle {
					t.Fatalf("%d replies and the state %s after%s", replies, shown, order)
				}
			})
		}
	}
}

// A hook that deckd was too slow for arrives both on its connection and from the spool.
func TestATwinThatComesTwiceIsNotLogged(t *testing.T) {
	for _, ending := range []ev{reply, {Kind: deck.KindError, Text: "overloaded"}, {Kind: deck.KindInterrupt}} {
		for _, written := range []int{19, 21} {
			_, _, _, logged := play(stamped(1, prompt), stamped(written, transcript(ending)), stamped(20, ending), stamped(20, ending))
			if logged != 2 {
				t.Errorf("a prompt and its %s, written at %d, make %d lines", ending.Kind, written, logged)
			}
		}
	}
}
