// Package need lets a test depend on an outside program: without it the test skips, and in CI it fails.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing ends the test for lack of something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("missing in CI: %s", what)
	}
	t.Skipf("missing: %s", what)
}

// All skips a slow case that repeats another with a different agent or setting, unless DECKD_TEST_ALL is set.
func All(t testing.TB) {
	t.Helper()
	if os.Getenv("DECKD_TEST_ALL") == "" {
		t.Skip("runs with DECKD_TEST_ALL=1")
	}
}
