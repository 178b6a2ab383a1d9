package codex

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"deckd/config/need"
	"deckd/drivers/agent/codex/appserver"
)

type endless struct{}

func (endless) Read(into []byte) (int, error) {
	return copy(into, bytes.Repeat([]byte("x"), len(into))), nil
}

func TestAServersMessageCannotGrowForEver(t *testing.T) {
	need.All(t)
	_, err := appserver.Over(t.Context(), io.MultiReader(strings.NewReader(`{"method":"`), endless{}), io.Discard, nil, func() {})
	if !strings.Contains(fmt.Sprint(err), "over 128 MiB") {
		t.Errorf("it ends with %v", err)
	}
}
