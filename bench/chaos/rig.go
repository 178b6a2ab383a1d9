//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/devices/boardsim"
	"deckd/bench/lab"
)

const (
	// The run has a network of its own, so these are free, and the same after a restart.
	deckdAddress, hubAddress = "127.0.0.1:7421", "127.0.0.1:7422"
	requestHold              = 30 * time.Second
	diskBytes                = 1 << 30
)

type options struct {
	bin  string
	seed uint64
	keep bool
	out  io.Writer
	// pace is an agent's pause between two events.
	pace time.Duration
	// hookBound is how long a hook may take, beyond the hold of its request.
	hookBound time.Duration
	// patience is how long deckd has to recover.
	patience time.Duration
	// brief is for a run that meets each kind once: every outage lasts until a hook has ended under it, and none for a timeout.
	brief bool
}

// rig is a deckd with all that hangs on it, and its load.
type rig struct {
	options
	*lab.Home
	ctx  context.Context
	undo []func() error

	deckd, hub *lab.Daemon
	hubHome    *lab.Home
	overTCP    *client.Client
	link       *proxy
	judge      *judge
	board      *boardsim.Board
	viewer     viewer
	ledger     ledger

	// load ends the agents and the tasks, each of which holds working for a turn.
	load    context.Context
	endLoad func()
	loaders sync.WaitGroup
	working sync.RWMutex
	agents  []*agent
	task    atomic.Pointer[deck.TaskDetail]
	// skew is added to the stamps of events that are posted to the API, and stamped is what the latest got.
	skew, stamped atomic.Int64
	// turns has a mutex for each part that takes one lingering fault at a time.
	turns sync.Map
	// lingering are the faults that go on beside later ones.
	lingering sync.WaitGroup
}

// newRig returns a rig to close, even with an error.
func newRig(ctx context.Context, o options) (*rig, error) {
	r := &rig{options: o}
	var end func()
	r.ctx, end = context.WithCancel(ctx)
	r.load, r.endLoad = context.WithCancel(r.ctx)
	defer r.onClose(func() error { //nolint:unparam // Other closers can fail.
		end()
		r.loaders.Wait()
		r.lingering.Wait()
		return nil
	})
	if errShared != nil {
		return r, fmt.Errorf("a run needs mount and network namespaces of its own: %w", errShared)
	}
	for _, step := range []func() error{r.makeHomes, r.startJudge, r.startDaemons, r.joinHub, r.plugBoard, r.openTerminal, r.startLoad, r.recovered} {
		if err := step(); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (r *rig) onClose(undo func() error) { r.undo = append(r.undo, undo) }

func (r *rig) close(failed bool) (err error) {
	if failed && r.Home != nil {
		log, _ := os.ReadFile(r.Paths.Log())
		fmt.Fprintf(r.out, "The end of deckd's log:\n%s\n", log[max(0, len(log)-3000):])
	}
	r.keep = r.keep && failed
	for _, undo := range slices.Backward(r.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (r *rig) makeHomes() (err error) {
	for _, home := range []**lab.Home{&r.hubHome, &r.Home} {
		if *home, err = lab.NewHome(r.bin); err != nil {
			return err
		}
		r.onClose(func() error {
			if r.keep {
				fmt.Fprintln(r.out, "Kept", (*home).Dir)
				return nil
			}
			return (*home).Remove()
		})
	}
	if err := syscall.Mount("tmpfs", r.Paths.State, "tmpfs", 0, fmt.Sprintf("size=%d,mode=700", diskBytes)); err != nil {
		return fmt.Errorf("mount a disk for deckd: %w", err)
	}
	r.onClose(func() error {
		r.CrashTmux()
		if r.keep {
			_ = r.Command("/bin/cp", "-a", r.Paths.State, r.Paths.State+".kept").Run()
		}
		return syscall.Unmount(r.Paths.State, syscall.MNT_DETACH)
	})
	r.hubHome.Setenv("DECKD_LISTEN", hubAddress)
	r.Setenv("DECKD_LISTEN", deckdAddress)
	r.Setenv("DECKD_REQUESTS_HOLD", requestHold.String())
	r.Setenv("DECKD_CHAOS_TRAPS", r.traps())
	r.Setenv("SHELL", "/bin/sh")
	standIns := filepath.Join(r.Dir, "bin")
	r.Setenv("PATH", standIns+":"+r.Getenv("PATH"))
	return errors.Join(os.Mkdir(r.traps(), 0o700), os.Mkdir(standIns, 0o700), os.WriteFile(filepath.Join(standIns, "claude"), standInWorker, 0o700))
}

// traps is the folder in which a file makes part of deckd panic.
func (r *rig) traps() string { return filepath.Join(r.Dir, "traps") }

func (r *rig) startDaemons() (err error) {
	r.onClose(func() error {
		for _, daemon := range []*lab.Daemon{r.deckd, r.hub} {
			if daemon != nil {
				daemon.Kill()
			}
		}
		return nil
	})
	if err = errors.Join(r.startHub(), r.startDeckd()); err != nil {
		return err
	}
	credential, err := call(r, ops.CreateToken, ops.NewToken{Name: "phone", Scope: deck.ScopeAnswer})
	r.overTCP = client.Remote("http://"+deckdAddress, credential.Token)
	return err
}

func (r *rig) startDeckd() error { return start(r.Home, &r.deckd) }
func (r *rig) startHub() error   { return start(r.hubHome, &r.hub) }

func start(home *lab.Home, into **lab.Daemon) error {
	daemon, err := home.StartDaemon()
	if err == nil {
		*into = daemon
	}
	return err
}

func (r *rig) joinHub() error {
	credential, err := client.Call(r.ctx, r.hubHome.Client, ops.CreateToken, ops.NewToken{Name: "worker", Scope: deck.ScopeRelay})
	if err != nil {
		return err
	}
	if r.link, err = newProxy(hubAddress); err != nil {
		return err
	}
	r.onClose(r.link.Close)
	_, err = call(r, ops.SetRelay, deck.NewRelay{RelayTerms: deck.RelayTerms{URL: "http://" + r.link.Addr().String()}, Token: credential.Token})
	return err
}

func (r *rig) boardPort() string { return filepath.Join(r.Dir, "board") }

func (r *rig) plugBoard() error {
	r.board = boardsim.New(boardsim.Options{})
	if err := r.board.Plug(r.boardPort()); err != nil {
		return err
	}
	r.onClose(func() error { r.board.Unplug(); return nil })
	_, err := call(r, ops.AddHardware, ops.NewHardware{Kind: deck.SerialDevice, Address: r.boardPort(), Name: "board"})
	return err
}

func (r *rig) openTerminal() error {
	_, err := call(r, ops.StartSession, ops.NewSession{Agent: "shell", Dir: r.Work})
	return err
}

func (r *rig) startLoad() error {
	if err := r.ledger.watch(r); err != nil {
		return err
	}
	go r.view()
	for i, route := range []route{unaskingHook, claudeHook, claudeHook, genericHook, genericAPI, genericAPI} {
		a := newAgent(r, route, uint64(i))
		r.agents = append(r.agents, a)
		r.loaders.Go(a.live)
	}
	r.loaders.Go(r.runTasks)
	return nil
}

// call performs an operation as deckd's owner.
func call[In, Out any](r *rig, op ops.Op[In, Out], in In) (Out, error) {
	ctx, cancel := context.WithTimeout(r.ctx, r.patience)
	defer cancel()
	out, err := client.Call(ctx, r.Client, op, in)
	if err != nil {
		err = fmt.Errorf("%s: %w", op.Name, err)
	}
	return out, err
}

// await calls check until it returns nil, or returns its last error once the rig's patience is over.
func (r *rig) await(check func() error) error {
	deadline := time.Now().Add(r.patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 40*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) || !sleep(r.ctx, pause) {
			return err
		}
	}
}

// sleep reports whether ctx has lasted.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
