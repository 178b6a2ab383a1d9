// Package agents_test holds the agents that deckd cannot run here to their documented formats.
package agents_test

import (
	"testing"

	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
