package fold_test

import (
	"reflect"
	"testing"
	"time"

	"deckd/actors/session/fold"
)

func TestAStepBackOfTheSystemClockRewindsEveryClock(t *testing.T) {
	var state fold.State
	clocks := reflect.ValueOf(&state.Clocks).Elem()
	for _, clock := range clocks.Fields() {
		clock.Set(reflect.ValueOf(at(3600)))
	}
	state.Rewind(at(0))
	for field, clock := range clocks.Fields() {
		if clock.Interface().(time.Time).After(at(0)) {
			t.Errorf("%s still lies in the future", field.Name)
		}
	}
}
