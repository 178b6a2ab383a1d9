//go:build !chaos

package supervisors

import "deckd/actors/session"

// setTraps does nothing, except in the build for bench/chaos.
func (*daemon) setTraps(*session.Sessions) {}
