package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/corpus"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/bench/year"
)

const (
	yearSessions, yearEvents, yearEpisodes = 10_000, 5_000_000, 40_000
	// yearLive sessions are on the board while a store is measured.
	yearLive = 20

	startLimit = 100 * time.Millisecond
	// answerLimit holds for whatever has a bounded answer, and wholeLimit for a row for each session, task or day.
	answerLimit, wholeLimit = 100 * time.Millisecond, 500 * time.Millisecond
	// firstLimit holds for the first call after a start, which may have something to load.
	firstLimit = time.Second
)

// aged is a deckd on a copy of a built store.
type aged struct {
	server
	*year.Store
	live []*payload.Session
}

// recent is an ended session that has a transcript, episodes and a task.
func (a *aged) recent() corpus.Worked { return a.Sessions[len(a.Sessions)-corpus.WorkRepos] }

// measureYear times all that a person or a program can ask, on the store of a year of heavy use and on that of a day.
func measureYear(b *bench) error {
	dir := b.yearDir
	if dir == "" {
		scratch, err := b.home()
		if err != nil {
			return err
		}
		dir = scratch.Work
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	large := year.Shape{Sessions: b.sessions, Days: 365, EpisodesEach: max(yearEpisodes/b.sessions, 1), EventsEach: yearEvents / b.sessions}
	small := large
	small.Sessions, small.Days = corpus.WorkRepos, 2
	var pair [2]*aged
	began := time.Now()
	for i, shape := range []year.Shape{large, small} {
		if pair[i], err = b.age(filepath.Join(dir, fmt.Sprint(shape.Sessions)), shape); err != nil {
			return err
		}
	}
	info, err := os.Stat(pair[0].Store.Paths().Database())
	if err != nil {
		return err
	}
	b.print("", row{fmt.Sprintf("A year: %d sessions, %d events", b.sessions, pair[0].Events), fmt.Sprint(info.Size()/1e6, " MB"), "",
		fmt.Sprintf("a day: %d sessions, %d events", small.Sessions, pair[1].Events) + "; ready in " + time.Since(began).Round(time.Second).String()})
	for _, part := range []func([2]*aged) error{b.timeStarts, b.timeRoutes, b.timeCommands, b.timePages, b.timeWrites, b.timeCrowdedInbox} {
		if b.ctx.Err() == nil {
			err = errors.Join(err, part(pair))
		}
	}
	return err
}

// age starts deckd on a copy of a store, with some sessions at work.
func (b *bench) age(dir string, shape year.Shape) (*aged, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	built, err := year.Open(b.ctx, dir, b.bin, shape, b.seed)
	if err != nil {
		return nil, err
	}
	home, err := b.homeWith(archive{dir: built.ClaudeDir()})
	if err == nil {
		err = os.CopyFS(home.Paths.State, os.DirFS(built.Paths().State))
	}
	if err != nil {
		return nil, err
	}
	syscall.Sync() // Writing the copy out must not fall into a timed run.
	a := &aged{Store: built}
	a.server, err = b.deckdIn(home)
	for i := 0; err == nil && i < yearLive; i++ {
		session := payload.NewSession(built.Sessions[i].Dir, home.ClaudeDir)
		a.live = append(a.live, session)
		for _, event := range append([][]byte{session.Start()}, session.Turn(i)...) {
			err = errors.Join(err, b.post(a.server, event))
		}
	}
	if err != nil {
		return nil, err
	}
	events, err := a.Timeline(b.ctx, a.recent().ID) // The copies are made in SQL, and must still be found.
	return a, cmp.Or(err, lab.Unless(len(events) >= shape.EventsEach, "a session has %d events, want %d", len(events), shape.EventsEach))
}

// timeStarts kills deckd each time, so that it also has to recover.
func (b *bench) timeStarts(pair [2]*aged) error {
	start := probe{"deckd", startLimit, func(a *aged) (_ time.Duration, err error) {
		a.process.Kill()
		a.Client.Close()
		began := time.Now()
		if a.process, err = b.start(a.Command("deckd")); err != nil {
			return 0, err
		}
		ctx, cancel := context.WithTimeout(b.ctx, lab.Patience)
		defer cancel()
		for { // The lab's own wait pauses for too long to be timed.
			if _, err := client.Call(ctx, a.Client, ops.Health, ops.None{}); err == nil || a.process.Exited() || ctx.Err() != nil {
				return time.Since(began), err
			}
			time.Sleep(time.Millisecond)
		}
	}}
	return b.compare("Starts until healthy", pair, b.rounds, start)
}

// probe is one thing that is timed on both stores.
type probe struct {
	name  string
	limit time.Duration
	run   func(*aged) (time.Duration, error)
}

func clocked(run func(*aged) error) func(*aged) (time.Duration, error) {
	return func(a *aged) (time.Duration, error) {
		began := time.Now()
		err := run(a)
		return time.Since(began), err
	}
}

type timing struct {
	probe
	first, large, small, cpu time.Duration
}

// alternateOn runs a probe on both stores in turn.
func (b *bench) alternateOn(pair [2]*aged, rounds int, p probe) (timing, error) {
	var times, cpu [2]samples
	for range rounds {
		for i, a := range pair {
			pid, before := a.process.PID, cpuClock(a.process.PID)
			took, err := p.run(a)
			if err = cmp.Or(err, b.ctx.Err()); err != nil {
				return timing{}, fmt.Errorf("%s: %w", p.name, err)
			}
			if a.process.PID != pid {
				before = 0
			}
			times[i], cpu[i] = append(times[i], took), append(cpu[i], cpuClock(a.process.PID)-before)
		}
	}
	first := times[0][0]
	return timing{p, first, times[0].percentile(50), times[1].percentile(50), cpu[0].percentile(50)}, nil
}

// compare prints the probes that miss their limits, and those that are nearest to them.
func (b *bench) compare(what string, pair [2]*aged, rounds int, probes ...probe) (failures error) {
	var timings []timing
	for _, p := range probes {
		if t, err := b.alternateOn(pair, rounds, p); err == nil {
			timings = append(timings, t)
		} else if failures = errors.Join(failures, err); b.ctx.Err() != nil {
			break
		}
	}
	if len(timings) == 0 {
		return failures
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(1000*b.large/b.limit, 1000*a.large/a.limit) })
	b.print("", row{measure: fmt.Sprintf("%s, p50: %d timed", what, len(timings))})
	for i, t := range timings {
		if i < b.slowest || t.large >= t.limit {
			b.under("  "+t.name, t.large, t.limit, "a day "+millis(t.small)+"; deckd's CPU "+millis(t.cpu))
		}
	}
	cold := slices.MaxFunc(timings, func(a, b timing) int { return cmp.Compare(a.first, b.first) })
	b.under("  the slowest first time", cold.first, firstLimit, cold.name)
	return failures
}

// cpuClock reads the time that a process has run, to the nanosecond, as clock_getcpuclockid(3) does. It is zero once that has ended.
func cpuClock(pid int) time.Duration {
	var ran unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &ran)
	return time.Duration(ran.Nano())
}
