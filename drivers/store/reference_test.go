package store_test

import (
	"reflect"
	"testing"

	"deckd/actors/deck"
)

func TestAReferenceVerdictReplacesOnlyItsOwn(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s, ctx := must(b.open()), t.Context()
		defer s.Close()
		last := deck.ReferenceVerdict{Episode: "a", Judge: "j", Sample: "s", Judgment: &deck.Judgment{Score: 0.5, Summary: "数"}}
		for _, verdict := range []deck.ReferenceVerdict{
			{Episode: "a", Judge: "j", Sample: "s", Failures: 1}, {Episode: "b", Judge: "j", Sample: "s"}, {Episode: "b", Judge: "k", Sample: "s"}, {Episode: "b", Judge: "j", Sample: "t"}, last,
		} {
			if err := s.PutReferenceVerdict(ctx, verdict); err != nil {
				t.Fatal(err)
			}
		}
		if all, one := must(s.ReferenceVerdicts(ctx, "")), must(s.ReferenceVerdicts(ctx, "a")); len(all) != 4 || !reflect.DeepEqual(one, []deck.ReferenceVerdict{last}) {
			t.Errorf("stored %+v, and of one episode %+v", all, one)
		}
	})
}
