package acceptance

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func wantOneLine(l *lab.Lab, mentions ...string) {
	l.T.Helper()
	result := l.Run("deckd")
	if result.Code != 1 || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 {
		l.T.Errorf("deckd did not fail with one line: %s", result)
	}
	for _, mention := range mentions {
		if !strings.Contains(result.Stderr, mention) {
			l.T.Errorf("%q does not mention %q", result.Stderr, mention)
		}
	}
}

func TestASecondStartLeavesTheFirstAlone(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	first := l.Deckd()
	wantOneLine(l, "already", "deckctl daemon")
	l.Client.Close() // A new connection shows that the socket is still the first one's.
	if status := lab.Call(l, ops.Status, ops.None{}); status.PID != first.PID {
		t.Errorf("process %d answers in place of %d", status.PID, first.PID)
	}
}

func TestATakenPort(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	l.Must(err)
	defer taken.Close()
	l.Setenv("DECKD_LISTEN", taken.Addr().String())
	wantOneLine(l, taken.Addr().String(), "DECKD_LISTEN")
}

func TestABadConfig(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	for text, cause := range map[string]string{
		"machine = \"a\"\nlisten 7420":    "line 2",
		"lisen = \"127.0.0.1:1\"":         "lisen",
		"[requests]\nhold = \"a while\"":  "requests.hold",
		"[database]\nurl = \"mysql://a\"": "postgres://",
	} {
		l.Write(l.Paths.ConfigFile(), text)
		wantOneLine(l, l.Paths.ConfigFile(), cause)
	}
}

func TestCleanShutdown(t *testing.T) {
	eachStore(t, func(t *testing.T, l *lab.Lab) {
		session := payload.NewSession(l.Work, l.ClaudeDir)
		prompts := 0
		for how, stop := range map[string]func(*lab.Daemon){
			"SIGTERM": func(d *lab.Daemon) { d.Signal(syscall.SIGTERM) },
			"SIGINT":  func(d *lab.Daemon) { d.Signal(os.Interrupt) },
			"the API": func(*lab.Daemon) { lab.Call(l, ops.Shutdown, ops.None{}) },
		} {
			daemon := l.Deckd()
			l.Watch(ops.StreamOptions{})
			l.Must(post(l, session.Prompt("Before "+how)))
			if prompts++; len(l.Events(session.ID, deck.KindPrompt)) != prompts {
				t.Errorf("an earlier run's prompt is lost")
			}
			stop(daemon)
			if result := l.Wait(daemon.Process); result.Code != 0 || result.Stderr != "" || l.Exists(l.Paths.Socket()) {
				t.Errorf("after %s: %s; the socket remains: %t", how, result, l.Exists(l.Paths.Socket()))
			}
			l.Client.Close()
		}
	})
}
