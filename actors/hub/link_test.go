package hub

import (
	"strconv"
	"testing"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

func TestOneNameCannotFillTheHubWithMachines(t *testing.T) {
	h := &Hub{machines: map[string]*machine{}, Options: Options{Chain: func() []string { return nil }, Admitted: func(string) bool { return false }}}
	for i := range maxNamesakes {
		h.machines[strconv.Itoa(i)] = &machine{Machine: deck.Machine{Name: "rack"}}
	}
	for _, c := range []struct {
		id, name string
		refused  bool
	}{{"new", "rack", true}, {"7", "rack", false}, {"new", "laptop", false}} {
		err := (&link{Hub: h}).vet(wire.Hello{Protocol: wire.Protocol, Machine: c.id}, deck.Principal{Name: c.name, Device: "d"})
		if (err != nil) != c.refused {
			t.Errorf("%s as %s got %v", c.id, c.name, err)
		}
	}
}
