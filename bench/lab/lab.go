// Package lab runs deckd's real programs, and real agents, in throwaway homes for tests.
//
//	func TestMain(m *testing.M) { lab.Main(m) }
//
//	l := lab.New(t)
//	l.Deckd()
//	l.Hook(payload)
//	sessions := lab.JSON[[]deck.Session](l, "ls", "--json")
package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/config/need"
)

// Lab is a Home for one test. Its methods fail the test, and what they start ends with it.
type Lab struct {
	*Home
	T testing.TB
}

// New makes a lab in which nothing runs yet.
func New(t testing.TB) *Lab {
	t.Helper()
	bin := os.Getenv(binVariable)
	if bin == "" {
		t.Fatal("TestMain must call lab.Main")
	}
	if err := dependOnSources(); err != nil {
		t.Fatal(err)
	}
	home, err := NewHome(bin)
	l := &Lab{home, t}
	l.Must(err)
	t.Cleanup(func() {
		l.CrashTmux()
		races, _ := filepath.Glob(filepath.Join(l.Dir, "race.*"))
		for _, report := range races {
			t.Errorf("a program raced:\n%s", l.Read(report))
		}
		if log, err := os.ReadFile(l.Paths.Log()); err == nil && t.Failed() {
			t.Logf("deckd's log:\n%s", deck.ClipMiddle(string(log), 4<<10))
		}
		l.Must(Poll(l.Remove)) // A hook that is just ending may still write there.
	})
	return l
}

// Must fails the test on an error.
func (l *Lab) Must(err error) {
	l.T.Helper()
	if err != nil {
		l.T.Fatal(err)
	}
}

// Eventually waits until check returns nil.
func (l *Lab) Eventually(check func() error) {
	l.T.Helper()
	l.Must(Poll(check))
}

// Unless turns a condition into what Eventually takes.
func Unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// AwaitFile waits until a file is there.
func (l *Lab) AwaitFile(path string) {
	l.T.Helper()
	l.Eventually(func() error { return Unless(l.Exists(path), "there is no %s", path) })
}

// WantNoFile checks that nothing has made a file.
func (l *Lab) WantNoFile(path string) {
	l.T.Helper()
	if l.Exists(path) {
		l.T.Errorf("%s was made", path)
	}
}

// Read returns a file's text. A relative path starts at Work.
func (l *Lab) Read(path string) string {
	l.T.Helper()
	text, err := os.ReadFile(l.Path(path))
	l.Must(err)
	return string(text)
}

// Write makes a file and its folders.
func (l *Lab) Write(path, text string) {
	l.T.Helper()
	l.Must(os.MkdirAll(filepath.Dir(l.Path(path)), 0o700))
	l.Must(Unshared(func() error { return os.WriteFile(l.Path(path), []byte(text), 0o600) }))
}

// WriteProgram makes a file that can be run.
func (l *Lab) WriteProgram(path, text string) {
	l.T.Helper()
	l.Write(path, text)
	l.Must(os.Chmod(l.Path(path), 0o700))
}

// Unshared writes files while no test starts a child, which would inherit them: Linux runs no file that is open for writing.
func Unshared(write func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return write()
}

// Exists reports whether a file is there.
func (l *Lab) Exists(path string) bool {
	_, err := os.Lstat(l.Path(path))
	return err == nil
}

// Path makes a path absolute, from Work.
func (l *Lab) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.Work, path)
}

// Deckd starts the daemon. Unless the test ends it first, it must stop cleanly afterwards.
func (l *Lab) Deckd(args ...string) *Daemon {
	l.T.Helper()
	daemon, err := l.StartDaemon(args...)
	l.Must(err)
	l.T.Cleanup(func() {
		if daemon.Exited() {
			if result, _ := daemon.Wait(); result.Code > 0 {
				l.T.Errorf("deckd failed: %s", result)
			}
		} else if err := daemon.Stop(); err != nil {
			l.T.Error(err)
		}
	})
	return daemon
}

// Start starts a command, which Home.Command prepares.
func (l *Lab) Start(command *exec.Cmd) *Process {
	l.T.Helper()
	process, err := Start(command)
	l.Must(err)
	l.T.Cleanup(process.Kill)
	return process
}

// Wait returns a process's result.
func (l *Lab) Wait(process *Process) Result {
	l.T.Helper()
	result, err := process.Wait()
	l.Must(err)
	return result
}

// Run runs a program to its end, however it exits.
func (l *Lab) Run(program string, args ...string) Result {
	l.T.Helper()
	return l.Wait(l.Start(l.Command(program, args...)))
}

// Deckctl runs a command that must succeed, and returns its output.
func (l *Lab) Deckctl(args ...string) string {
	l.T.Helper()
	result := l.Run("deckctl", args...)
	if result.Code != 0 {
		l.T.Fatalf("deckctl %q: %s", args, result)
	}
	return result.Stdout
}

// WantRefused checks that a deckctl command fails, and why.
func (l *Lab) WantRefused(why string, args ...string) {
	l.T.Helper()
	if result := l.Run("deckctl", args...); result.Code != 1 || !strings.Contains(result.Stderr, why) {
		l.T.Errorf("deckctl %q: %s, want exit 1 and %q", args, result, why)
	}
}

// Git runs git in Work.
func (l *Lab) Git(args ...string) {
	l.T.Helper()
	if result := l.Run(need.Program(l.T, "git"), args...); result.Code != 0 {
		l.T.Fatalf("git %q: %s", args, result)
	}
}

// JSON decodes the output of a deckctl command that must succeed.
func JSON[T any](l *Lab, args ...string) (value T) {
	l.T.Helper()
	l.Must(json.Unmarshal([]byte(l.Deckctl(args...)), &value))
	return value
}

// HookCommand prepares `deckhook claude` with a payload.
func (h *Home) HookCommand(payload []byte) *exec.Cmd {
	command := h.Command("deckhook", "claude")
	command.Stdin = bytes.NewReader(payload)
	return command
}

// StartHook starts a hook that may be held.
func (l *Lab) StartHook(payload []byte) *Process {
	l.T.Helper()
	return l.Start(l.HookCommand(payload))
}

// Hook runs a hook to its end, which must be exit 0 with no error output, and returns its reply.
// On a busy machine the event may still be in the spool then, so wait for its effect.
func (l *Lab) Hook(payload []byte) string {
	l.T.Helper()
	result := l.Wait(l.StartHook(payload))
	if result.Code != 0 || result.Stderr != "" {
		l.T.Fatalf("deckhook disturbed its agent: %s", result)
	}
	return result.Stdout
}

// Try performs an operation as the owner.
func Try[In, Out any](l *Lab, op ops.Op[In, Out], in In) (Out, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	return client.Call(ctx, l.Client, op, in)
}

// Call performs an operation that must succeed.
func Call[In, Out any](l *Lab, op ops.Op[In, Out], in In) Out {
	l.T.Helper()
	out, err := Try(l, op, in)
	if err != nil {
		l.T.Fatalf("%s: %v", op.Name, err)
	}
	return out
}
