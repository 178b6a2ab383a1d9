//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/process"
)

func (r *rig) killDeckd(dice *rand.Rand) error {
	sleep(r.ctx, upTo(dice, 2*r.pace))
	r.deckd.Kill()
	return errors.Join(r.outlast(dice), r.startDeckd())
}

// killStarting hits deckd while it replays events and drains the spool.
func (r *rig) killStarting(dice *rand.Rand) error {
	r.deckd.Kill()
	if err := r.outlast(dice); err != nil {
		return err
	}
	starting, err := lab.Start(r.Command("deckd"))
	if err != nil {
		return err
	}
	sleep(r.ctx, upTo(dice, 150*time.Millisecond))
	starting.Kill()
	return r.startDeckd()
}

func (r *rig) killHub(*rand.Rand) error {
	r.hub.Kill()
	return r.startHub()
}

func (r *rig) killAgent(dice *rand.Rand) error {
	a := r.agents[dice.IntN(len(r.agents))]
	return r.await(func() error {
		victim := a.victim.Swap(nil)
		if victim == nil {
			return errors.New("the agent begins no session")
		}
		victim.kill()
		return nil
	})
}

func (r *rig) killWorker(*rand.Rand) error {
	return r.linger("task", func() error {
		return r.await(func() error {
			live, err := call(r, ops.ListSessions, ops.SessionFilter{})
			i := slices.IndexFunc(live, func(s deck.Session) bool { return s.Origin == deck.InChat })
			if i < 0 {
				return cmp.Or(err, errors.New("no task has a worker"))
			}
			worker, err := call(r, ops.GetSession, ops.SessionRef{ID: live[i].ID})
			status, _ := call(r, ops.Status, ops.None{}) // Without it, the worker is nobody's.
			if err != nil || worker.PID <= 0 || status.PID <= 0 || !slices.Contains(process.Lineage(worker.PID), status.PID) {
				return cmp.Or(err, errors.New("the worker has no process"))
			}
			return syscall.Kill(worker.PID, syscall.SIGKILL)
		})
	})
}

// killTmux hits the server that deckd has started in the rig's home.
func (r *rig) killTmux(*rand.Rand) error {
	if err := r.await(r.terminalShows); err != nil {
		return err
	}
	output, err := r.Tmux("display-message", "-p", "#{pid}")
	server, _ := strconv.Atoi(output)
	if server <= 0 {
		return fmt.Errorf("tmux does not name its process: %w", err)
	}
	if err := syscall.Kill(server, syscall.SIGKILL); err != nil {
		return err
	}
	if err := r.await(func() error {
		terminals, err := call(r, ops.ListTerminals, ops.TerminalFilter{})
		return cmp.Or(err, lab.Unless(len(terminals) == 1 && terminals[0].Lost != "", "%w: the terminal is not shown as lost: %+v", errStuck, terminals))
	}); err != nil {
		return err
	}
	return r.await(r.terminalShows)
}

// sleepAndWake freezes deckd while all else goes on, which is harder on it than a sleep of the whole machine.
func (r *rig) sleepAndWake(dice *rand.Rand) error {
	r.deckd.Signal(syscall.SIGSTOP)
	defer r.deckd.Signal(syscall.SIGCONT)
	return r.outlast(dice)
}

// jumpClock moves the stamps and ids of posted events, as a step of the clock between an agent's stamp and deckd's would.
func (r *rig) jumpClock(dice *rand.Rand) error {
	steps := []time.Duration{2 * time.Second, time.Hour, 24 * time.Hour, 400 * 24 * time.Hour}
	step, lasts := steps[dice.IntN(len(steps))]*time.Duration(2*dice.IntN(2)-1), upTo(dice, 20*r.pace)
	return r.linger("clock", func() error {
		r.skew.Store(int64(step))
		defer r.skew.Store(0)
		sleep(r.ctx, lasts)
		return r.await(func() error { return lab.Unless(r.stamped.Load() == int64(step), "no event is posted") })
	})
}
