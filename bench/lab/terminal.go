package lab

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"deckd/config/need"
)

// Terminal is a program in a tmux server of its own.
type Terminal struct {
	PID          int
	lab          *Lab
	tmux, socket string
	target       string // on a server with more than one pane
}

// Terminal starts a program with this home's environment and nothing of the test's.
func (l *Lab) Terminal(program string, args ...string) *Terminal {
	l.T.Helper()
	t := &Terminal{lab: l, tmux: need.Program(l.T, "tmux"), socket: filepath.Join(l.Dir, "tmux-"+rand.Text()[:6])}
	// In the foreground the server is a child, which cannot outlive the test.
	server := l.Start(l.Command(t.tmux, "-D", "-f", "/dev/null", "-S", t.socket))
	l.Eventually(func() error {
		if result := l.Run(t.tmux, "-N", "-S", t.socket, "set", "-g", "remain-on-exit", "on"); result.Code != 0 {
			return fmt.Errorf("tmux does not serve: %s", result)
		}
		return nil
	})
	if l.Unreadable {
		program, args = "-uTMUX", append([]string{"-uTMUX_PANE", program}, args...)
	}
	// With two words or more tmux starts no shell, so the pane's process is the program.
	pid, err := strconv.Atoi(t.run(append([]string{"new", "-d", "-x120", "-y50", "-PF#{pane_pid}", "env", program}, args...)...))
	l.Must(err)
	t.PID = pid
	l.T.Cleanup(func() {
		if l.T.Failed() {
			l.T.Logf("the screen:\n%s", t.Screen())
		}
		t.Kill()
		server.Kill()
	})
	return t
}

func (t *Terminal) run(args ...string) string {
	t.lab.T.Helper()
	if t.target != "" && args[0] != "set-buffer" {
		args = slices.Insert(args, 1, "-t", t.target)
	}
	result := t.lab.Run(t.tmux, append([]string{"-N", "-u", "-S", t.socket}, args...)...)
	if result.Code != 0 {
		t.lab.T.Fatalf("tmux %q: %s", args, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// Screen is the text that a person sees.
func (t *Terminal) Screen() string { return t.run("capture-pane", "-pJ") }

// Shows reports whether the screen holds a text.
func (t *Terminal) Shows(text string) bool { return strings.Contains(t.Screen(), text) }

// AwaitScreen waits until the screen holds a text.
func (t *Terminal) AwaitScreen(text string) {
	t.lab.T.Helper()
	t.lab.Eventually(func() error {
		if !t.Shows(text) {
			return fmt.Errorf("the screen does not show %q", text)
		}
		return nil
	})
}

// Press sends keys by their tmux names.
func (t *Terminal) Press(keys ...string) { t.run(append([]string{"send-keys"}, keys...)...) }

// PressUntil repeats a key, as a person would: agents ignore one that comes as a dialog opens.
func (t *Terminal) PressUntil(key string, done func() bool) {
	t.lab.T.Helper()
	var pressed time.Time
	t.lab.Eventually(func() error {
		if !pressed.IsZero() && done() {
			return nil
		}
		if time.Since(pressed) > 3*time.Second {
			t.Press(key)
			pressed = time.Now()
		}
		return fmt.Errorf("pressing %s has no effect", key)
	})
}

// Choose moves down a dialog until one of the selections stays, and presses Enter until the dialog's text is gone.
// Claude Code puts the selection back a moment after a dialog opens, so each Enter needs a new look.
func (t *Terminal) Choose(dialog string, selections ...string) {
	t.lab.T.Helper()
	const steady = 2 * time.Second
	var selected, entered bool
	changed := time.Now()
	t.lab.Eventually(func() error {
		screen := t.Screen()
		shown := slices.ContainsFunc(selections, func(selection string) bool { return strings.Contains(screen, selection) })
		switch {
		case entered && !strings.Contains(screen, dialog):
			return nil
		case shown != selected:
			selected, changed = shown, time.Now()
		case time.Since(changed) < steady:
		case selected:
			t.Press("Enter")
			entered, changed = true, time.Now()
		default:
			t.Press("Down")
			changed = time.Now()
		}
		return fmt.Errorf("the dialog does not take %q", selections)
	})
}

// Paste enters text as a terminal does a paste.
func (t *Terminal) Paste(text string) {
	buffer := rand.Text()
	t.run("set-buffer", "-b", buffer, "--", text)
	t.run("paste-buffer", "-dp", "-b", buffer)
}

// Exited reports whether the program has ended.
func (t *Terminal) Exited() bool { return t.run("display", "-p", "#{pane_dead}") == "1" }

// Kill is kill -9 of the program alone.
func (t *Terminal) Kill() {
	if !t.Exited() { // Afterwards the number may be someone else's.
		_ = syscall.Kill(t.PID, syscall.SIGKILL)
	}
}

// CopyMode enters tmux's copy mode, which q leaves.
func (t *Terminal) CopyMode() { t.run("copy-mode") }
