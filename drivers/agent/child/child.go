// Package child runs an agent as a process of deckd's own, for a chat.
package child

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/launch"
	"deckd/drivers/process"
)

const (
	// exitPatience is how long an agent gets to write its files and exit, once its input has closed.
	exitPatience = time.Second
	keptErrors   = 2 << 10
)

// colours are what opencode writes even to a pipe.
var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })

// Child is a running agent.
type Child struct {
	In  io.WriteCloser
	Out io.Reader // it ends soon after the process does, whoever else holds it
	// Seat is for the session's events.
	Seat deck.Seat

	command *exec.Cmd
	errors  tail
	exited  chan struct{}
	err     error
	close   func()
}

// Start runs an agent away from deckd's terminal. On Linux it ends with deckd, however that ends.
func Start(order deck.Launch, agent string, args ...string) (*Child, error) {
	command, err := launch.Command(context.Background(), order, agent, args...)
	if err != nil {
		return nil, err
	}
	out, written, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer written.Close()
	c := &Child{Out: out, command: command, exited: make(chan struct{})}
	command.Stdout, command.Stderr, command.SysProcAttr = written, &c.errors, detached()
	if c.In, err = command.StdinPipe(); err == nil {
		err = start(command)
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	c.Seat, c.close = deck.Seat{PID: command.Process.Pid, AliveAt: time.Now().UTC(), Dir: order.Dir}, sync.OnceFunc(c.end)
	go func() {
		c.err = command.Wait()
		killGroup(c.Seat.PID) // A launcher that is killed leaves the agent proper behind.
		forget(c.Seat.PID)
		close(c.exited)
		time.AfterFunc(exitPatience, func() { _ = out.Close() })
	}()
	return c, nil
}

// Exited closes when the process has ended.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Wait says why the process has ended, with its last words.
func (c *Child) Wait() error {
	<-c.exited
	why := cmp.Or(c.err, errors.New("it exited")).Error()
	if words := deck.LastLine(colours().ReplaceAllString(c.errors.String(), ""), 2*deck.SummaryLimit); words != "" {
		why += ": " + words
	}
	return errors.New(why)
}

// Errors returns the end of what the process has written to stderr.
func (c *Child) Errors() string { return c.errors.String() }

// Close ends the process and all that it has started.
func (c *Child) Close() { c.close() }

func (c *Child) end() {
	select {
	case <-c.exited:
		return
	default:
	}
	reap := process.Doom(c.Seat.PID)
	_ = c.In.Close()
	select {
	case <-c.exited:
	case <-time.After(exitPatience):
	}
	reap(context.Background())
	<-c.exited
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-keptErrors):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.text), "")
}
