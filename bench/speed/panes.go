package main

import (
	"fmt"
	"slices"
	"strconv"
	"syscall"
	"time"

	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/process"
)

const (
	// realPanes hold Claude Code, and the rest of the fleet shells; a hundred agents would not fit the machine.
	realPanes    = 3
	suspendedFor = 30 * time.Second
	catchUpFor   = 5 * time.Second
)

func measurePanes(b *bench) error {
	home, err := b.home()
	if err != nil {
		return err
	}
	var claude *lab.Agent
	if err := b.inLab(home, func(l *lab.Lab) { claude = l.Claude(lab.CurrentClaude).Agent }); err != nil {
		return err
	}
	deckd, err := b.deckdIn(home)
	if err != nil {
		return err
	}
	b.onClose(func() error { home.CrashTmux(); return nil })
	var keepers []int
	var starts []time.Duration
	if err := b.inLab(home, func(l *lab.Lab) {
		for range realPanes {
			keepers = append(keepers, claude.New().Session.Pane.PID)
		}
		for len(keepers) < fleetSize {
			began := time.Now()
			keepers = append(keepers, lab.Call(l, ops.StartSession, ops.NewSession{Agent: "shell", Dir: l.Work}).Pane.PID)
			starts = append(starts, time.Since(began))
		}
	}); err != nil {
		return err
	}
	if _, err := b.follow(deckd); err != nil {
		return err
	}
	named, err := home.Tmux("display-message", "-p", "#{pid}")
	server, _ := strconv.Atoi(named)
	if err != nil {
		return err
	}
	tmux := append(process.Descendants(deckd.process.PID), server)
	read := func(wait time.Duration) (own, host usage, err error) {
		if err = b.sleep(wait); err == nil {
			own, err = usageAlone(deckd.process.PID)
		}
		for i := 0; err == nil && i < len(tmux); i++ {
			var part usage
			part, err = usageAlone(tmux[i])
			host = host.plus(part)
		}
		return own, host, err
	}
	ownBefore, hostBefore, err := read(b.settle)
	if err != nil {
		return err
	}
	own, host, err := read(b.idle)
	if err != nil {
		return err
	}
	keeper, err := usageAlone(keepers[0])
	if err != nil {
		return err
	}
	share := func(used, in time.Duration) float64 { return 100 * used.Seconds() / in.Seconds() }
	idle := share(own.cpu-ownBefore.cpu, b.idle)
	b.judge(idle < 0.1, row{
		fmt.Sprintf("Idle, %d terminals, over %s", fleetSize, b.idle), fmt.Sprintf("%.3f%%", idle), "under 0.1% of a core",
		fmt.Sprintf("tmux's server and control client %.3f%%", share(host.cpu-hostBefore.cpu, b.idle)),
	})
	b.judge(own.resident < 40, row{"  resident", mib(own.resident), "under 40 MiB", "tmux " + mib(host.resident)})
	b.judge(own.anonymous < 20, row{"  anonymous", mib(own.anonymous), "under 20 MiB", fmt.Sprintf("tmux %s; each pane's keeper %.2f MiB", mib(host.anonymous), keeper.anonymous)})

	deckd.process.Signal(syscall.SIGSTOP)
	err = b.sleep(suspendedFor)
	if deckd.process.Signal(syscall.SIGCONT); err != nil {
		return err
	}
	after, _, err := read(catchUpFor)
	burst := after.cpu - own.cpu
	b.judge(burst <= 5*tick, row{fmt.Sprintf("  CPU in the %s after a suspension of %s", catchUpFor, suspendedFor), burst.String(), "at most 50ms", "one clock tick " + tick.String()})
	slices.Sort(starts)
	b.print("", row{"  starting a shell, p50", starts[len(starts)/2].Round(100 * time.Microsecond).String(), "", ""})
	return err
}
