//go:build linux

// Command chaos keeps a real deckd under load, and either hits it with seeded faults or watches it for leaks. See docs/faults.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"deckd/bench/lab"
)

func main() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the run inside, which cleans up.
	if code, ran := runIsolated("-help"); ran {
		os.Exit(code)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func run() error {
	o := options{out: os.Stdout, hookBound: 5 * time.Second, patience: lab.Patience}
	flag.StringVar(&o.bin, "bin", filepath.Join(lab.Root(), "bin"), "the `folder` of the built programs; panics need a deckd with the tag chaos")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the faults")
	flag.BoolVar(&o.keep, "keep", false, "keep the logs and stores of a run that fails")
	flag.DurationVar(&o.pace, "pace", 25*time.Millisecond, "an agent's pause between two events")
	count := flag.Int("faults", 1000, "how many faults")
	only := flag.String("only", "", "draw only the faults whose names match this `pattern`")
	soakFor := flag.Duration("soak", 0, "in place of faults, watch for leaks this long")
	flag.Parse()
	var err error
	if o.bin, err = filepath.Abs(o.bin); err != nil {
		return err
	}
	plan, err := draw(o.seed, *count, *only)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	r, err := newRig(ctx, o)
	switch {
	case err != nil:
	case *soakFor > 0:
		err = r.soak(*soakFor)
	default:
		err = r.endure(plan)
	}
	return errors.Join(err, r.close(err != nil))
}
