package eval_test

import (
	"testing"

	"deckd/bench/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
