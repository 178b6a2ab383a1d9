// Package devices_test drives simulated desk hardware with the real deckd.
package devices_test

import (
	"flag"
	"testing"

	"deckd/bench/lab"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestMain(m *testing.M) { lab.Main(m, "./api/deckkeys", "./api/decktray") }
