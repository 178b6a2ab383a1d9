package lab

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Process is a child that was started here, and so may be signalled.
type Process struct {
	PID            int
	command        *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

// Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 after a fatal signal
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d, stdout %q, stderr %q", r.Code, r.Stdout, r.Stderr)
}

// Start starts a command and collects its output.
func Start(command *exec.Cmd) (*Process, error) {
	p := &Process{command: command, exited: make(chan struct{})}
	command.Stdout, command.Stderr = &p.stdout, &p.stderr
	command.WaitDelay = 5 * time.Second // A grandchild may keep the pipes open.
	dieWithParent(command)
	if err := command.Start(); err != nil {
		return nil, err
	}
	p.PID = command.Process.Pid
	go func() {
		_ = command.Wait() // Result carries the exit code.
		close(p.exited)
	}()
	return p, nil
}

// Stdout is what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr is what the process has complained of so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Signal does nothing once the process has ended. SIGSTOP returns when it holds, since other threads run until then.
func (p *Process) Signal(signal os.Signal) {
	if p.command.Process.Signal(signal) != nil || signal != syscall.SIGSTOP {
		return
	}
	_ = Poll(func() error { // What the caller does next shows a process that never stopped.
		status, _ := (&process.Process{Pid: int32(p.PID)}).Status()
		return Unless(p.Exited() || slices.Contains(status, process.Stop), "it still runs")
	})
}

// Kill is kill -9. It returns when the process is gone.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// Wait returns the result, or kills a process that outlasts Patience.
func (p *Process) Wait() (result Result, err error) {
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.Kill()
		err = fmt.Errorf("%s %q still ran after %s", filepath.Base(p.command.Path), p.command.Args[1:], Patience)
	}
	return Result{p.stdout.String(), p.stderr.String(), p.command.ProcessState.ExitCode()}, err
}

type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}
