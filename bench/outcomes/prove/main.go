// Command prove measures the evidence of the programs in bin/ on episodes of known outcome, beside AgentDeck's outcome rule.
// It exits 1 if deckd makes more than a third of that rule's errors. See docs/evidence-proof.md.
//
//	go run ./bench/outcomes/prove -keep /tmp/outcomes
//	go run ./bench/outcomes/prove -from /tmp/outcomes -v
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"deckd/bench/lab"
	"deckd/bench/outcomes"
)

func main() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the run inside, which cleans up.
	if code, ran := lab.RunIsolated("-help"); ran {
		os.Exit(code)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "prove:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	bin := flag.String("bin", filepath.Join(lab.Root(), "bin"), "the `folder` of the built programs")
	keep := flag.String("keep", "", "keep the episodes in this `folder`, and act only those that it lacks")
	from := flag.String("from", "", "score the episodes that were kept in this `folder`, and start no agent")
	heldOut := flag.Bool("heldout", false, "take the held-out part in place of the tuning part")
	scores := flag.Bool("score", true, "score the episodes")
	verbose := flag.Bool("v", false, "list each episode, with deckd's clues where it is wrong")
	flag.Parse()
	if *keep != "" && *from != "" {
		return errors.New("give -keep or -from, not both")
	}
	dir := cmp.Or(*keep, *from)
	if dir == "" {
		if dir, err = os.MkdirTemp("", "outcomes"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	p := part{name: "tuning", scenarios: outcomes.Tuning()}
	if *heldOut {
		p = part{name: "heldout", scenarios: outcomes.HeldOut()}
	}
	if p.dir, err = filepath.Abs(filepath.Join(dir, p.name)); err != nil {
		return err
	}
	if p.bin, err = filepath.Abs(*bin); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if *from == "" {
		if err := p.act(ctx); err != nil {
			return err
		}
	}
	if !*scores {
		return nil
	}
	scored, err := p.score(ctx)
	if err != nil {
		return err
	}
	if *verbose {
		list(scored)
	}
	return report(p.name, scored)
}
