package store_test

import (
	"reflect"
	"testing"

	"deckd/actors/deck"
)

func TestWorkspaceListsAreReplacedAndEmptied(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s, ctx := must(b.open()), t.Context()
		defer s.Close()
		macros := []deck.Macro{{ID: "m", Label: "Tests", Command: "make"}}
		for _, err := range []error{
			s.SetTags(ctx, "a", []string{"old"}), s.SetTags(ctx, "a", []string{"x", "é"}), s.SetTags(ctx, "b", []string{"y"}),
			s.SetTags(ctx, "c", []string{"z"}), s.SetTags(ctx, "c", nil), s.SetMacros(ctx, macros),
		} {
			must(0, err)
		}
		got := []any{must(s.Tags(ctx)), must(s.Macros(ctx)), must(s.Servers(ctx)), must(s.GivenName(ctx, "a"))}
		if want := []any{map[string][]string{"a": {"x", "é"}, "b": {"y"}}, macros, []deck.DevServer{}, ""}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
