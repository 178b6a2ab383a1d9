// Package devices_test drives simulated desk hardware with the real deckd.
package devices_test

import (
	"testing"

	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m, "./api/deckkeys", "./api/decktray") }
