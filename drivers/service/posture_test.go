//go:build unix

package service

import (
	"slices"
	"testing"
)

func TestEachManagerKeepsAPosture(t *testing.T) {
	for _, system := range []string{"linux", "darwin", "windows"} {
		fromShell := []Variable{{Name: "DECKD_LOOPBACK", Value: "false", Secret: true}}
		s := throwaway(t, system, "data", WithPostures(fromShell, []string{"loopback"})...)
		must(t, s.Install(t.Context()))
		if got := s.Baked(); !slices.Equal(got, []string{"loopback"}) || len(s.spec.Env) != 1 {
			t.Errorf("%s has %v, from %v", system, got, s.spec.Env)
		}
	}
}
