package relay

import (
	"context"
	"maps"
	"slices"
	"testing"

	"deckd/actors/relay/wire"
)

func TestOnlyFiguresThatDifferAreSent(t *testing.T) {
	own, held := map[string]int{"a": 1, "b": 2, "private": -1}, map[string]int64{"old": 7}
	source := func(_ context.Context, keys []string, each func(string, *int) error) error {
		for _, key := range slices.Sorted(maps.Keys(own)) {
			if keys == nil || slices.Contains(keys, key) {
				if err := each(key, new(own[key])); err != nil {
					return err
				}
			}
		}
		return nil
	}
	want := func(keys []string, want ...string) {
		t.Helper()
		var sent []string
		err := reconcile(t.Context(), source, keys, &held, func(n *int) (bool, error) { return *n > 0, nil }, func(figures []wire.Figure[int]) error {
			for _, figure := range figures {
				sent = append(sent, map[bool]string{true: "-", false: "+"}[figure.Value == nil]+figure.Key)
			}
			return nil
		})
		if err != nil || !slices.Equal(sent, want) {
			t.Fatalf("sent %q (%v), want %q", sent, err, want)
		}
	}
	want(nil, "+a", "+b", "-old")
	want(nil)
	own["a"], own["b"] = 3, -2
	want([]string{})
	want([]string{"a", "private"}, "+a")
	want(nil, "-b")
}
