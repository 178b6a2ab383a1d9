package supervisors

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestAFailingServiceRestartsAloneAndLayersStopInReverse(t *testing.T) {
	tr := newTree(slog.New(slog.DiscardHandler))
	var stopped []string
	running := make(chan string, 8)
	steady := func(name string) func(context.Context) error {
		return func(ctx context.Context) error {
			running <- name
			<-ctx.Done()
			stopped = append(stopped, name)
			return nil
		}
	}
	tr.layer("lower").add("base", nil, steady("base"))
	upper, lives := tr.layer("upper"), 0
	upper.add("flaky", nil, func(ctx context.Context) error {
		switch lives++; lives {
		case 1:
			return context.DeadlineExceeded
		case 2:
			panic("boom")
		}
		return steady("flaky")(ctx)
	})
	stop := tr.start()
	<-running
	<-running
	root := tr.node()
	stop()
	base, flaky := root.Children[0].Children[0], root.Children[1].Children[0]
	if base.Restarts != 0 || flaky.Restarts != 2 || flaky.LastError != "panic: boom" || flaky.State != "running" {
		t.Errorf("got %+v and %+v", base, flaky)
	}
	if !slices.Equal(stopped, []string{"flaky", "base"}) {
		t.Errorf("stopped in the order %v", stopped)
	}
}

// onWrite stops deckd as soon as it says that it is ready.
type onWrite func()

func (f onWrite) Write(text []byte) (int, error) { f(); return len(text), nil }

func shortHome(t *testing.T) string {
	home, err := os.MkdirTemp("", "deckd")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	t.Setenv("DECKD_HOME", home)
	t.Setenv("DECKD_DATABASE_URL", "")
	t.Setenv("DECKD_ALERTS_DESKTOP", "false")
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, "claude"))
	return home
}

func TestShutdownLeavesNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t,
		// Neither library can stop these.
		goleak.IgnoreAnyFunction("gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun"),
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"),
	)
	home := shortHome(t)
	if err := os.Chmod(home, 0o755); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var stderr bytes.Buffer
	if code := Main(ctx, []string{"--listen", "127.0.0.1:0", "--sim"}, onWrite(cancel), &stderr); code != 0 || stderr.Len() > 0 {
		t.Fatalf("exit %d: %s", code, &stderr)
	}
	for _, name := range []string{"deckd.sock", "deckd.pid", "deckd.db-wal"} {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
	if info, _ := os.Stat(home); info.Mode().Perm() != 0o700 {
		t.Errorf("the home has mode %v", info.Mode())
	}
}

func TestAHomeThatCannotServeGivesOneLine(t *testing.T) {
	for want, spoil := range map[string]func(home string) error{
		"shared with other users": func(home string) error { return os.Chmod(home, 0o777|os.ModeSticky) },
		"cannot open the store": func(home string) error {
			return os.WriteFile(filepath.Join(home, "deckd.db"), bytes.Repeat([]byte("x"), 999), 0o600)
		},
		"a shorter folder": func(home string) error { return os.Setenv("DECKD_HOME", filepath.Join(home, strings.Repeat("x", 110))) },
	} {
		if err := spoil(shortHome(t)); err != nil {
			t.Fatal(err)
		}
		var stderr bytes.Buffer
		code := Main(t.Context(), []string{"--listen", "127.0.0.1:0"}, io.Discard, &stderr)
		if code != 1 || !strings.Contains(stderr.String(), want) || strings.Count(stderr.String(), "\n") != 1 {
			t.Errorf("exit %d with %q, want %q", code, &stderr, want)
		}
	}
}

func TestAStopDuringTheStartIsNoFailure(t *testing.T) {
	shortHome(t)
	for _, after := range []time.Duration{0, time.Millisecond, 5 * time.Millisecond, 25 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), after)
		var stderr bytes.Buffer
		if code := Main(ctx, []string{"--listen", "127.0.0.1:0"}, io.Discard, &stderr); code != 0 || stderr.Len() > 0 {
			t.Errorf("after %s it exits %d: %s", after, code, &stderr)
		}
		cancel()
	}
}
