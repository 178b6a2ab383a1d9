// Package tmux drives tmux: deckd's own server through one control-mode connection, and the panes of any other.
package tmux

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// replyTimeout ends a connection whose server hangs. The agents in it do not notice.
	replyTimeout = 10 * time.Second
	// maxWaiting bounds the commands that are under way; further ones wait their turn.
	maxWaiting = 256
)

// Command is a tmux command and its arguments, each of which stays text.
type Command []string

// Runner runs commands back to back on one server, and returns the output of each.
type Runner interface {
	Run(ctx context.Context, commands ...Command) ([]string, error)
}

var errClosed = errors.New("the connection to tmux has ended")

type reply struct {
	output string
	err    error
}

// control is a tmux client in control mode.
type control struct {
	client  *exec.Cmd
	waiting chan chan reply
	closed  chan struct{}

	mu    sync.Mutex // keeps the order of waiting that of the lines
	input io.WriteCloser
}

// dial starts a client, and returns once its first command has worked. It calls changed after each notification and at its end.
func dial(ctx context.Context, client *exec.Cmd, changed func()) (*control, error) {
	var complaint bytes.Buffer
	c := &control{client: client, waiting: make(chan chan reply, maxWaiting), closed: make(chan struct{})}
	// The server holds the client's output open, so the client's exit would not end a read of it.
	output, feed := io.Pipe()
	client.Stdout, client.Stderr, client.WaitDelay = feed, &complaint, 100*time.Millisecond
	var err error
	if c.input, err = client.StdinPipe(); err == nil {
		err = client.Start()
	}
	if err != nil {
		return nil, err
	}
	first := make(chan reply, 1)
	go func() { feed.CloseWithError(client.Wait()) }()
	go func() {
		defer changed()
		defer close(c.closed)
		c.read(bufio.NewReader(output), first, changed)
	}()
	if _, err := c.await(ctx, first); err != nil {
		c.close()
		return nil, fmt.Errorf("tmux did not start: %s", cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return c, nil
}

// read matches replies to commands. A reply lies between %begin and an %end or %error with the same time and number.
func (c *control) read(lines *bufio.Reader, first chan reply, changed func()) {
	var guard string
	var output strings.Builder
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		switch kind, rest, _ := strings.Cut(line, " "); {
		case guard == "" && kind == "%begin":
			guard = rest
			output.Reset()
		case guard == "":
			changed()
		case rest != guard || kind != "%end" && kind != "%error":
			output.WriteString(line)
		default:
			r := reply{output: strings.TrimSuffix(output.String(), "\n")}
			if guard = ""; kind == "%error" {
				r = reply{err: errors.New("tmux: " + r.output)}
			}
			// Only a command that came as a line is flagged 1. The others are the client's own, and those of hooks.
			if strings.HasSuffix(rest, " 1\n") {
				<-c.waiting <- r
			} else if first != nil {
				first <- r
				first = nil
			}
		}
	}
}

// Run implements Runner.
func (c *control) Run(ctx context.Context, commands ...Command) (outputs []string, err error) {
	defer time.AfterFunc(replyTimeout, c.close).Stop()
	replies, err := c.send(commands)
	for _, pending := range replies {
		output, failed := c.await(ctx, pending)
		outputs, err = append(outputs, output), cmp.Or(err, failed)
	}
	return outputs, err
}

func (c *control) send(commands []Command) (replies []chan reply, err error) {
	var lines []byte
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, command := range commands {
		pending := make(chan reply, 1)
		select {
		case c.waiting <- pending:
		case <-c.closed:
			return nil, errClosed
		}
		replies, lines = append(replies, pending), append(command.spell(lines), '\n')
	}
	if _, err := c.input.Write(lines); err != nil {
		return nil, errClosed
	}
	return replies, nil
}

func (c *control) await(ctx context.Context, pending chan reply) (string, error) {
	select {
	case r := <-pending:
		return r.output, r.err
	case <-c.closed:
		return "", errClosed
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *control) open() bool {
	select {
	case <-c.closed:
		return false
	default:
		return true
	}
}

// close ends the client and leaves the server as it is.
func (c *control) close() {
	_ = c.input.Close()
	_ = c.client.Process.Kill() // It may have exited already.
	<-c.closed
}

// spell appends the command for tmux's parser, with every byte in octal that could mean something to it.
func (c Command) spell(line []byte) []byte {
	for _, word := range c {
		line = append(line, '"')
		for _, b := range []byte(word) {
			if b < ' ' || b > '}' || b == '"' || b == '\\' || b == '$' {
				line = fmt.Appendf(line, `\%03o`, b)
			} else {
				line = append(line, b)
			}
		}
		line = append(line, '"', ' ')
	}
	return line
}
