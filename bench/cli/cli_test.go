// Package cli tests deckctl as users run it, against the real deckd.
package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestMain(m *testing.M) { lab.Main(m) }

func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// exits runs deckctl, and returns both its outputs.
func exits(l *lab.Lab, code int, args ...string) string {
	l.T.Helper()
	result := l.Run("deckctl", args...)
	if result.Code != code {
		l.T.Fatalf("deckctl %q, want exit %d: %s", args, code, result)
	}
	return result.Stdout + result.Stderr
}

func awaitOutput(l *lab.Lab, process *lab.Process, want string) {
	l.T.Helper()
	l.Eventually(func() error {
		if !strings.Contains(process.Stdout(), want) {
			return fmt.Errorf("%q is missing from:\n%s", want, process.Stdout())
		}
		return nil
	})
}

// inTerminal runs a script in a terminal that stays open afterwards.
func inTerminal(l *lab.Lab, script string) *lab.Terminal {
	path := filepath.Join(l.Dir, "script")
	l.Write(path, script+"\necho \"[exit $?]\"\nread -r _\n")
	return l.Terminal("/bin/sh", path)
}

func working(l *lab.Lab, title string) *payload.Session {
	l.T.Helper()
	s := payload.NewSession(l.Work, l.ClaudeDir)
	l.Hook(s.Event("SessionStart", payload.Fields{"source": "startup", "session_title": title}))
	l.Hook(s.Prompt("go on"))
	l.AwaitState(s.ID, deck.Working)
	return s
}

// ask opens the only request, and returns it with the hook that waits on it.
func ask(l *lab.Lab, call payload.Call) (deck.Request, *lab.Process) {
	l.T.Helper()
	l.Hook(call.Pre())
	hook := l.StartHook(call.Ask())
	return l.AwaitRequest(), hook
}
