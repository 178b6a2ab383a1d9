package hub_test

import (
	"testing"

	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
