// Package cli holds what deckctl's commands share: streams, the way to deckd, errors, flags and completion.
package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/screen"
	"deckd/config/paths"
)

// Env is a command's surroundings.
type Env struct {
	In       *bufio.Reader
	Out, Err *screen.Printer
	// Interactive says that a person can be asked.
	Interactive bool
	// Patience is how long deckd may take over a quick query.
	Patience time.Duration
	Now      func() time.Time
	Paths    func() (paths.Paths, error)

	connect sync.Once
	client  *client.Client

	machines []deck.Machine
}

// System returns the surroundings of this process.
func System() *Env {
	env := &Env{
		In: bufio.NewReader(os.Stdin), Out: screen.ForFile(os.Stdout), Err: screen.ForFile(os.Stderr),
		Patience: 5 * time.Second, Now: time.Now, Paths: paths.Find,
	}
	env.Interactive = term.IsTerminal(int(os.Stdin.Fd())) && env.Err.Terminal()
	return env
}

// Client reaches this home's deckd.
func (e *Env) Client() (*client.Client, error) {
	home, err := e.Paths()
	if err != nil {
		return nil, err
	}
	e.connect.Do(func() { e.client = client.Local(home.Socket()) })
	return e.client, nil
}

// Flush writes what both streams have buffered.
func (e *Env) Flush() error {
	err := e.Out.Flush()
	_ = e.Err.Flush() // There is nowhere left to report this.
	return err
}

// Note tells a person something that is not the command's result.
func (e *Env) Note(format string, args ...any) {
	e.Err.Printf(format+"\n", args...)
	_ = e.Flush() // The error sticks, and the last flush reports it.
}

// Ago says how long ago a moment was, as in "5m ago".
func (e *Env) Ago(at time.Time) string { return screen.Span(e.Now().Sub(at)) + " ago" }

// Ask reads one line from the person at the terminal.
func (e *Env) Ask(prompt string) (string, error) {
	e.Err.Printf("%s ", screen.Bold.Of(prompt))
	if err := e.Flush(); err != nil {
		return "", err
	}
	line, err := e.In.ReadString('\n')
	if errors.Is(err, io.EOF) {
		e.Err.Printf("\n")
		return "", errors.New("no answer was given")
	}
	return strings.TrimSpace(line), err
}

// Confirm asks a question to which only yes means yes.
func (e *Env) Confirm(question string) (bool, error) {
	reply, err := e.Ask(question + " [y/N]")
	return strings.EqualFold(reply, "y") || strings.EqualFold(reply, "yes"), err
}

// AskUnseen reads a secret from the person at the terminal.
func (e *Env) AskUnseen(prompt string) (string, error) {
	e.Err.Printf("%s ", screen.Bold.Of(prompt))
	if err := e.Flush(); err != nil {
		return "", err
	}
	defer e.Note("")
	text, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(text), err
}
