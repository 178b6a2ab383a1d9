package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/config/paths"
)

// Home is a throwaway home folder and the cleared environment that points into it.
// CODEX_HOME and the XDG variables are unset, so those folders lie in it too.
type Home struct {
	Dir       string // $HOME
	Work      string // where commands start
	ClaudeDir string
	Bin       string // holds deckd, deckctl and deckhook
	Paths     paths.Paths
	Env       []string
	Client    *client.Client // reaches deckd as its owner
	// Unreadable makes the terminals that are started from now on look like those of a program that deckd does not know.
	Unreadable bool
}

// NewHome makes a home for the programs in bin.
func NewHome(bin string) (*Home, error) { return NewHomeIn("", bin) }

// NewHomeIn makes it in a folder other than the temporary one.
func NewHomeIn(parent, bin string) (*Home, error) {
	dir, err := os.MkdirTemp(parent, "lab") // Short, since a socket's path is limited.
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	h := &Home{
		Dir: dir, Work: filepath.Join(dir, "app"), ClaudeDir: filepath.Join(dir, ".claude"),
		Bin: bin, Paths: paths.In(filepath.Join(dir, "deckd")),
	}
	temp := filepath.Join(dir, "tmp")
	h.Client = client.Local(h.Paths.Socket())
	h.Env = []string{
		"HOME=" + dir, "TMPDIR=" + temp, "CLAUDE_CONFIG_DIR=" + h.ClaudeDir,
		"DECKD_HOME=" + h.Paths.State, "DECKD_LISTEN=127.0.0.1:0", "DECKD_ALERTS_DESKTOP=false",
		"PATH=" + bin + ":/usr/bin:/bin", "LANG=C.UTF-8",
		// By default the race detector delays every exit by a second.
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race"),
	}
	for _, folder := range []string{h.Work, h.ClaudeDir, h.Paths.State, temp} {
		err = errors.Join(err, os.Mkdir(folder, 0o700))
	}
	return h, err
}

// Remove deletes the home.
func (h *Home) Remove() error {
	h.Client.Close()
	return os.RemoveAll(h.Dir)
}

// Setenv sets a variable for the programs started from now on.
func (h *Home) Setenv(name, value string) { h.Env = append(h.Env, name+"="+value) }

// Getenv returns a variable as the programs see it.
func (h *Home) Getenv(name string) (value string) {
	for _, setting := range h.Env {
		if set, ok := strings.CutPrefix(setting, name+"="); ok {
			value = set
		}
	}
	return value
}

// Command prepares a program to run in this home. A bare name is one of deckd's own.
func (h *Home) Command(program string, args ...string) *exec.Cmd {
	ours := !filepath.IsAbs(program)
	if ours {
		program = filepath.Join(h.Bin, program)
	}
	command := exec.Command(program, args...)
	if ours && testing.Testing() { // A benchmark's programs run as its baselines do.
		scheduleApart(command)
	}
	command.Dir, command.Env = h.Work, append([]string(nil), h.Env...)
	return command
}

// Daemon is a deckd that serves.
type Daemon struct {
	*Process
	URL string
}

// StartDaemon starts deckd and waits until it answers.
func (h *Home) StartDaemon(args ...string) (*Daemon, error) {
	process, err := Start(h.Command("deckd", args...))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var status deck.Status
	err = Poll(func() (err error) {
		if process.Exited() {
			return nil
		}
		status, err = client.Call(ctx, h.Client, ops.Status, ops.None{})
		return err
	})
	if err != nil || status.PID != process.PID {
		process.Kill()
		result, _ := process.Wait()
		return nil, errors.Join(fmt.Errorf("deckd did not start: %s", strings.TrimSpace(result.Stderr)), err)
	}
	return &Daemon{process, status.URL}, nil
}

// Stop asks deckd to end, and fails unless it does so cleanly.
func (d *Daemon) Stop() error {
	d.Signal(syscall.SIGCONT)
	d.Signal(syscall.SIGTERM)
	result, err := d.Wait()
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("deckd did not stop cleanly: %s", result)
	}
	return err
}

// Patience is how long anything may take. It is generous, since tests assert conditions and never speed.
const Patience = 2 * time.Minute

// Poll calls check until it returns nil, or returns its last error after Patience.
func Poll(check func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
