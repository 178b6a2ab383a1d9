package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
)

// Each flapping board stays for a while that differs from the others', then is away as long.
const flapping, leastStay = 20, 300 * time.Millisecond

func measureDevices(b *bench) error {
	return errors.Join(measureFrames(b), b.close(), measureFlapping(b))
}

// addBoard plugs a board in, and waits until it has been sent every session.
func (b *bench) addBoard(deckd server, name string) (*bareBoard, error) {
	board, err := plugBoard(filepath.Join(deckd.Dir, name))
	if err != nil {
		return nil, err
	}
	if _, err = client.Call(b.ctx, deckd.Client, ops.AddHardware, ops.NewHardware{Kind: deck.SerialDevice, Address: board.port, Name: name}); err == nil {
		_, err = board.await("snapshotEnd")
	}
	if err != nil {
		return nil, errors.Join(err, board.unplug())
	}
	return board, nil
}

func measureFrames(b *bench) error {
	deckd, agents, err := b.fleet()
	if err != nil {
		return err
	}
	board, err := b.addBoard(deckd, "tile")
	if err != nil {
		return err
	}
	b.onClose(board.unplug)
	f, err := b.follow(deckd)
	if err != nil {
		return err
	}
	var frames, patches samples
	for run := range b.runs {
		a := agents[run/2%len(agents)]
		event := a.Prompt("go on") // Each of the two changes the session's status.
		if run%2 == 1 {
			event = a.Stop("Done.")
		}
		ran, err := b.timed(a.hook(deckd.Home), event)
		if err != nil {
			return err
		}
		came, err := board.await("agentChanged")
		patch, _, unpatched := f.await(a.ID, "")
		if err = errors.Join(err, unpatched); err != nil {
			return err
		}
		if board.drain(); came.Before(ran.start) {
			return errors.New("a frame came ahead of its hook")
		}
		frames, patches = append(frames, came.Sub(ran.start)), append(patches, patch.at.Sub(ran.start))
	}
	b.under("Hook to serial frame, 100 sessions, p50", frames.percentile(50), 10*time.Millisecond, "stream "+millis(patches.percentile(50)))
	b.under("  p99", frames.percentile(99), 10*time.Millisecond, "stream "+millis(patches.percentile(99)))
	return nil
}

// measureFlapping compares two deckds in turn, of which only one has boards.
func measureFlapping(b *bench) error {
	var commands []func(int) (*exec.Cmd, []byte)
	var deckds []server
	var fleets [][]*agent
	for range 2 {
		deckd, agents, err := b.fleet()
		if err != nil {
			return err
		}
		deckds, fleets = append(deckds, deckd), append(fleets, agents)
		commands = append(commands, func(run int) (*exec.Cmd, []byte) {
			time.Sleep(quiet) // Else one's frames would be sent in the other's time.
			a := agents[run%len(agents)]
			return a.hook(deckd.Home), a.next()
		})
	}
	ctx, stop := context.WithCancel(b.ctx)
	var boards sync.WaitGroup
	defer boards.Wait()
	defer stop()
	var returns atomic.Int64
	for n := range flapping {
		board, err := b.addBoard(deckds[0], fmt.Sprint("board", n))
		if err == nil {
			err = board.unplug()
		}
		if err != nil {
			return err
		}
		boards.Go(func() { flap(ctx, board.port, leastStay+time.Duration(n)*leastStay/flapping, &returns) })
	}
	times, err := b.alternate(b.runs, commands...)
	for i, agents := range fleets {
		for _, a := range agents {
			err = errors.Join(err, b.verifyCommitted(deckds[i], a.ID, a.turns*turnLength-len(a.pending)))
		}
	}
	if err != nil {
		return err
	}
	if returns.Load() < flapping {
		return fmt.Errorf("the boards were served only %d times; give more -runs", returns.Load())
	}
	own, calm := times[0].percentile(50), times[1].percentile(50)
	b.judge(10*own <= 11*calm, row{"One hook with 20 boards flapping, p50", millis(own), "within 10%", fmt.Sprintf("none %s; %d returns", millis(calm), returns.Load())})
	b.print("", row{"  p99", millis(times[0].percentile(99)), "", "none " + millis(times[1].percentile(99))})
	return nil
}

// flap plugs a board in until deckd has sent it the whole board and a while has passed, then pulls it, again and again.
func flap(ctx context.Context, port string, stay time.Duration, returns *atomic.Int64) {
	pause := func() {
		select {
		case <-time.After(stay):
		case <-ctx.Done():
		}
	}
	for ; ctx.Err() == nil; pause() {
		board, err := plugBoard(port)
		if err != nil {
			return // Too few returns fail the measure.
		}
		pulled := context.AfterFunc(ctx, func() { _ = board.unplug() })
		if _, err := board.await("snapshotEnd"); err == nil {
			returns.Add(1)
			pause()
		}
		if pulled() {
			_ = board.unplug()
		}
	}
}
