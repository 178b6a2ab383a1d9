package main

import (
	"fmt"
	"path/filepath"

	"deckd/bench/lab"
)

// measureTop watches the dashboard over an idle fleet, beside the command that only follows the stream.
func measureTop(b *bench) error {
	deckd, _, err := b.fleet()
	if err != nil {
		return err
	}
	var clients [2]server
	var top *lab.Terminal
	shown := func(*lab.Lab) { top.AwaitScreen(fmt.Sprint(fleetSize, " idle")) }
	if err := b.inLab(deckd.Home, func(l *lab.Lab) {
		deckctl := filepath.Join(l.Bin, "deckctl")
		top = l.Terminal(deckctl, "top")
		for i, terminal := range []*lab.Terminal{top, l.Terminal(deckctl, "watch")} {
			clients[i].process = &lab.Process{PID: terminal.PID}
		}
		shown(l)
	}); err != nil {
		return err
	}
	before, err := b.usageAfter(b.settle, clients)
	if err != nil {
		return err
	}
	after, err := b.usageAfter(b.idle, clients)
	if err != nil {
		return err
	}
	share := func(i int) float64 { return 100 * (after[i].cpu - before[i].cpu).Seconds() / b.idle.Seconds() }
	b.judge(share(0) < 0.5, row{
		fmt.Sprintf("deckctl top, 100 idle sessions, over %s", b.idle), fmt.Sprintf("%.3f%%", share(0)), "under 0.5% of a core",
		fmt.Sprintf("deckctl watch %.3f%%; top is %s resident", share(1), mib(after[0].resident)),
	})
	return b.inLab(deckd.Home, shown)
}
