package store_test

import (
	"reflect"
	"testing"

	"deckd/actors/orchestrator"
)

func TestTheOrchestratorsRecordIsReplacedWhole(t *testing.T) {
	onBoth(t, func(t *testing.T, b backend) {
		s := must(b.open())
		defer s.Close()
		var stored orchestrator.Record
		for _, next := range []orchestrator.Record{{Session: "s", Tries: map[string]int{"1": 2}}, {}, {}} {
			if got := must(s.Orchestrator(t.Context())); !reflect.DeepEqual(got, stored) {
				t.Errorf("got %+v, want %+v", got, stored)
			}
			if stored = next; s.SetOrchestrator(t.Context(), next) != nil {
				t.Fatalf("could not store %+v", next)
			}
		}
	})
}
