//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// spring sets a trap of supervisors/traps.go, and waits until deckd has run into it. nudge may help it along.
func (r *rig) spring(name string, nudge func()) error {
	trap := filepath.Join(r.traps(), name)
	if err := os.WriteFile(trap, nil, 0o600); err != nil {
		return err
	}
	return r.await(func() error {
		nudge()
		_, err := os.Stat(trap)
		return lab.Unless(os.IsNotExist(err), "nothing runs into the trap %s; is deckd built with -tags chaos?", name)
	})
}

func springing(name string) func(*rig, *rand.Rand) error {
	return func(r *rig, _ *rand.Rand) error { return r.spring(name, func() {}) }
}

// lingering is for a trap that deckd comes by only now and then.
func lingering(name string) func(*rig, *rand.Rand) error {
	return func(r *rig, _ *rand.Rand) error {
		return r.linger(name, func() error { return r.spring(name, func() {}) })
	}
}

// panicInDevice panics more often in a row than the actor library's default would restart.
func (r *rig) panicInDevice(dice *rand.Rand) error {
	for range 1 + dice.IntN(12) {
		if err := r.spring("actor-device", func() {
			_, _ = call(r, ops.AdmitHardware, ops.HardwareTerms{DeviceRef: ops.DeviceRef{ID: "board"}}) // The trap tells whether the actor has heard.
		}); err != nil {
			return err
		}
	}
	return nil
}

// poison posts an event on which the fold always panics.
func (r *rig) poison(dice *rand.Rand) error {
	now, text := time.Now(), fmt.Sprint("Poison ", dice.Uint64())
	err := r.post(deck.NewID(now), now, fmt.Appendf(nil, `{"session":%q,"event":"prompt","text":%q}`, r.ledger.witness, text))
	r.ledger.note(sent{session: r.ledger.witness, mark: mark{deck.KindSetAside, "prompt: " + text}, acknowledged: err == nil})
	return err
}

// lifetimes are the services that only wait for deckd's end, so nothing in them could panic before it.
var lifetimes = []string{"sessions", "chats"}

func (r *rig) panicInService(dice *rand.Rand) error {
	services, err := r.services()
	if err != nil {
		return err
	}
	services = slices.DeleteFunc(services, func(s deck.Node) bool { return slices.Contains(lifetimes, s.Name) })
	name := services[dice.IntN(len(services))].Name
	if err := r.spring("service-"+name, func() {}); err != nil {
		return err
	}
	return r.await(func() error {
		services, err := r.services()
		return cmp.Or(err, lab.Unless(slices.ContainsFunc(services, func(s deck.Node) bool {
			return s.Name == name && s.State == "running" && strings.Contains(s.LastError, "chaos")
		}), "%w: the service %s does not come back", errStuck, name))
	})
}

func (r *rig) services() (services []deck.Node, err error) {
	tree, err := call(r, ops.Tree, ops.None{})
	for _, layer := range tree.Children {
		services = append(services, layer.Children...)
	}
	return services, err
}
