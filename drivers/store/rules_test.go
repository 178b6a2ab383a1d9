package store_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/journal"
)

func TestRulesAndDecisionsComeBack(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s, ctx := must(b.open()), t.Context()
		defer s.Close()
		kept := deck.Rule{ID: "a", NewRule: deck.NewRule{Effect: deck.RuleDenies, Pattern: "echo '数?'", Everywhere: true}, AddedAt: time.Unix(1e9, 0).UTC()}
		var batch journal.Batch
		for i, kind := range []deck.Kind{deck.KindPrompt, deck.KindRequest, deck.KindAnswer, deck.KindToolStart, deck.KindToolEnd, deck.KindInterrupt, deck.KindToolEnd} {
			batch.Events = append(batch.Events, deck.Event{ID: fmt.Sprint("e", i), N: int64(i + 1), Session: "s", Kind: kind, Text: `"kind":"answer"`})
		}
		var decisions []string
		if err := errors.Join(
			s.PutRule(ctx, kept), s.PutRule(ctx, deck.Rule{ID: "b"}), s.RemoveRule(ctx, "b"), s.Write(ctx, &batch),
			s.Decisions(ctx, func(string) bool { return len(decisions) < 4 }, func(e deck.Event) { decisions = append(decisions, e.ID) }),
		); err != nil {
			t.Fatal(err)
		}
		if rules := must(s.Rules(ctx)); !slices.Equal(rules, []deck.Rule{kept}) || !slices.Equal(decisions, []string{"e1", "e2", "e4", "e5"}) {
			t.Errorf("the rules are %+v, and the decisions %q", rules, decisions)
		}
	})
}
