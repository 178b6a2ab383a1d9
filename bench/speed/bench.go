package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"time"

	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// bench is one measure's run. What it starts ends in close.
type bench struct {
	options
	*table
	ctx  context.Context
	undo []func() error
}

func (b *bench) onClose(undo func() error) { b.undo = append(b.undo, undo) }

func (b *bench) close() (err error) {
	for _, undo := range slices.Backward(b.undo) {
		err = errors.Join(err, undo())
	}
	b.undo = nil
	return err
}

func (b *bench) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
	}
	return b.ctx.Err()
}

func (b *bench) home() (*lab.Home, error) {
	home, err := lab.NewHome(b.bin)
	if err == nil {
		b.onClose(home.Remove)
	}
	return home, err
}

func (b *bench) start(command *exec.Cmd) (*lab.Process, error) {
	process, err := lab.Start(command)
	if err == nil {
		b.killOnClose(process)
	}
	return process, err
}

func (b *bench) killOnClose(process *lab.Process) {
	b.onClose(func() error {
		process.Kill()
		return nil
	})
}

// server is deckd or the relay, on the socket of a home.
type server struct {
	*lab.Home
	process *lab.Process
}

func (b *bench) deckdIn(home *lab.Home) (server, error) {
	daemon, err := home.StartDaemon()
	if err != nil {
		return server{}, err
	}
	b.killOnClose(daemon.Process)
	return server{home, daemon.Process}, nil
}

func (b *bench) deckd() (server, error) {
	home, err := b.home()
	if err != nil {
		return server{}, err
	}
	return b.deckdIn(home)
}

func (b *bench) relay() (server, error) {
	self, err := os.Executable()
	if err != nil {
		return server{}, err
	}
	home, err := b.home()
	if err != nil {
		return server{}, err
	}
	process, err := b.start(home.Command(self, "-relay", home.Paths.Socket()))
	if err != nil {
		return server{}, err
	}
	return server{home, process}, lab.Poll(func() error {
		_, err := client.Call(context.Background(), home.Client, ops.Health, ops.None{})
		return err
	})
}

func (b *bench) post(s server, event []byte) error {
	_, err := client.Call(b.ctx, s.Client, ops.Hook, ops.HookPayload{Agent: "claude", Payload: event})
	return err
}
