// Package command runs a person's own command lines in a shell.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"deckd/actors/deck"
	"deckd/actors/macro"
	"deckd/drivers/process"
)

const (
	// drainPatience is how long output is read from a process that has escaped its command's group.
	drainPatience = time.Second
	dialPatience  = time.Second
)

// Shell implements macro.Shell.
type Shell struct {
	Env []string
	// Logs is the folder for the output and the process number of what is launched.
	Logs string
	// started, if set, is told the process of each run.
	started func(pid int)
}

func (s Shell) start(dir, line string, output *os.File) (*exec.Cmd, error) {
	if _, err := os.Stat(dir); err != nil { // Start would blame the shell.
		return nil, fmt.Errorf("cannot use the folder %s: %w", dir, errors.Unwrap(err))
	}
	command := shell(line)
	command.Dir, command.Stdout, command.Stderr = dir, output, output
	command.Env = append(deck.Inherit(s.Env), "PWD="+dir, "NO_COLOR=1", "TERM=dumb")
	return command, command.Start()
}

// Run implements macro.Shell.
func (s Shell) Run(ctx context.Context, dir, line string, output io.Writer) (int, error) {
	read, written, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer read.Close()
	command, err := s.start(dir, line, written)
	if err = errors.Join(err, written.Close()); err != nil {
		return 0, err
	}
	if s.started != nil {
		s.started(command.Process.Pid)
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(output, read) // It ends when the pipe is closed.
	}()
	select {
	case code := <-wait(command):
		endGroup(command.Process.Pid)
		awaitDrain(drained)
		return code, nil
	case <-ctx.Done():
		process.Reap(context.WithoutCancel(ctx), command.Process.Pid, nil)
		endGroup(command.Process.Pid)
		awaitDrain(drained)
		return 0, ctx.Err()
	}
}

func awaitDrain(drained <-chan struct{}) {
	select {
	case <-drained:
	case <-time.After(drainPatience):
	}
}

func wait(command *exec.Cmd) <-chan int {
	exited := make(chan int, 1)
	go func() {
		_ = command.Wait() // The code says it.
		exited <- exitCode(command.ProcessState)
	}()
	return exited
}

func (s Shell) files(dir string) (log, pid string) {
	stem := filepath.Join(s.Logs, "server-"+deck.Digest(dir))
	return stem + ".log", stem + ".pid"
}

// Launch implements macro.Shell. The output goes to a file, since a pipe would break when deckd stops.
func (s Shell) Launch(dir, line string) (launched macro.Launched, err error) {
	logPath, pidPath := s.files(dir)
	// A new file, so that it is not locked by what has escaped from the last launch.
	_ = os.Remove(logPath)
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_TRUNC|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return launched, err
	}
	defer log.Close()
	if launched.Output, err = os.Open(logPath); err != nil {
		return launched, err
	}
	lock(log)
	command, err := s.start(dir, line, log)
	if err == nil {
		launched.Exited = wait(command)
		err = os.WriteFile(pidPath, []byte(strconv.Itoa(command.Process.Pid)), 0o600)
	}
	if err != nil {
		_ = launched.Output.Close()
	}
	return launched, err
}

// End implements macro.Shell.
func (s Shell) End(dir string) { endRecorded(s.files(dir)) }

func endRecorded(logPath, pidPath string) {
	text, unread := os.ReadFile(pidPath)
	info, unseen := os.Stat(pidPath)
	pid, err := strconv.Atoi(string(text))
	if cmp.Or(unread, unseen, err) != nil || pid <= 1 {
		return
	}
	// The number may be another's by now. It is ours while its process is the same, or has left others that hold the log's lock.
	switch exists := process.Exists(pid); {
	case exists && process.StartedAfter(pid, info.ModTime()):
	case exists:
		process.Reap(context.Background(), pid, nil)
		endGroup(pid)
	case locked(logPath):
		endGroup(pid)
	}
	_ = os.Remove(pidPath)
}

// Listens implements macro.Shell. It tries both addresses, since Node.js takes "localhost" for either.
func (Shell) Listens(ctx context.Context, port string) bool {
	dialer := net.Dialer{Timeout: dialPatience}
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, port)); err == nil {
			_ = conn.Close()
			return true
		}
	}
	return false
}
