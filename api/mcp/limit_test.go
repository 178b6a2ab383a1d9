package mcp

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMessagePastTheLimitEndsTheServer(t *testing.T) {
	_, out := io.Pipe()
	in := io.NopCloser(strings.NewReader(`{"method":"` + strings.Repeat("x", maxMessageBytes) + "\"}\n"))
	if err := ServeStdio(t.Context(), filepath.Join(t.TempDir(), "none.sock"), "", in, out); !strings.Contains(fmt.Sprint(err), "exceed") {
		t.Errorf("it ends with %.200v", err)
	}
}
