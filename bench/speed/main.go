// Command speed measures the programs in bin/ against deckd's speed targets, each beside a baseline
// from the same run. It exits 1 on a miss. It needs Linux, curl, tmux, Chromium, PostgreSQL, the agents and ccusage from
// bench/lab/install-agents and an otherwise quiet machine.
//
//	go run ./bench/speed -only load -load 10s
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"deckd/bench/corpus"
	"deckd/bench/lab"
)

type options struct {
	bin, yearDir       string
	sessions, slowest  int
	runs, rate         int
	rounds, megabytes  int
	seed               uint64
	idle, settle, load time.Duration
}

type measure struct {
	name string
	run  func(*bench) error
}

var measures = []measure{
	{"hook", measureHook},
	{"stream", measureStream},
	{"bytes", measureBytes},
	{"ls", measureList},
	{"idle", measureIdle},
	{"panes", measurePanes},
	{"top", measureTop},
	{"load", measureLoad},
	{"status", measureStatus},
	{"tokens", measureTokens},
	{"thread", measureThread},
	{"tasks", measureTasks},
	{"usage", measureUsage},
	{"search", measureSearch},
	{"episodes", measureEpisodes},
	{"scale", measureScale},
	{"year", measureYear},
	{"hub", measureHub},
	{"devices", measureDevices},
}

func main() {
	// Real agents run only offline. The relay is started from inside, and needs no network of its own.
	if !slices.Contains(os.Args, "-relay") {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the run inside, which cleans up.
		if code, ran := lab.RunIsolated("-help"); ran {
			os.Exit(code)
		}
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run() error {
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	var o options
	only := flag.String("only", strings.Join(names, ","), "the measures to run")
	relay := flag.String("relay", "", "be the baseline relay on this `socket`")
	flag.StringVar(&o.bin, "bin", filepath.Join(lab.Root(), "bin"), "the `folder` of the built programs")
	flag.IntVar(&o.runs, "runs", 600, "how often to run each timed command")
	flag.IntVar(&o.rate, "rate", targetRate, "events a second under load")
	flag.DurationVar(&o.load, "load", 30*time.Second, "how long to keep up the load")
	flag.DurationVar(&o.idle, "idle", time.Minute, "how long to watch an idle deckd")
	flag.DurationVar(&o.settle, "settle", 15*time.Second, "how long deckd rests before it counts as idle")
	flag.IntVar(&o.megabytes, "mb", 500, "the size of the transcripts; scale also writes ten times as much")
	flag.IntVar(&o.rounds, "rounds", 7, "how often to read them from an empty store")
	flag.Uint64Var(&o.seed, "seed", 1, "their seed")
	flag.StringVar(&o.yearDir, "year", "", "keep the stores of year in this `folder`, and use those that are there")
	flag.IntVar(&o.sessions, "sessions", yearSessions, "how many sessions share the events of that year")
	flag.IntVar(&o.slowest, "slowest", 5, "how many of its routes, commands and pages to print")
	flag.Parse()
	if *relay != "" {
		return serveRelay(*relay)
	}
	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no measure %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	if min(o.runs, o.rounds, o.megabytes) < 1 || o.idle <= 0 || float64(o.rate)*o.load.Seconds() < loadSessions {
		return fmt.Errorf("-runs, -rounds, -mb and -idle must be positive, and -rate and -load must give each of %d sessions an event", loadSessions)
	}
	if o.sessions < yearSessions/10 || o.sessions > 20*yearSessions || o.sessions%corpus.WorkRepos != 0 {
		return fmt.Errorf("-sessions must be a multiple of %d from %d to %d", corpus.WorkRepos, yearSessions/10, 20*yearSessions)
	}
	var err error
	if o.bin, err = filepath.Abs(o.bin); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("%s/%s, %d cores, SQLite\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	table := newTable(os.Stdout)
	for _, m := range measures {
		if !slices.Contains(chosen, m.name) || ctx.Err() != nil {
			continue
		}
		b := &bench{options: o, table: table, ctx: ctx}
		if failure := errors.Join(m.run(b), b.close()); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", m.name, failure))
		}
	}
	if table.misses > 0 {
		err = errors.Join(err, fmt.Errorf("%d missed", table.misses))
	}
	return errors.Join(err, ctx.Err())
}
