package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

// timed runs a whole process. Its input is in the pipe beforehand and its output is discarded,
// so that no copying here adds to the time.
func (b *bench) timed(command *exec.Cmd, input []byte) (span, error) {
	if err := b.ctx.Err(); err != nil {
		return span{}, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return span{}, err
	}
	defer reader.Close()
	_, err = writer.Write(input)
	if writer.Close(); err != nil {
		return span{}, err
	}
	command.Stdin = reader
	start := time.Now()
	if err := command.Run(); err != nil {
		return span{}, fmt.Errorf("%s: %w", command, err)
	}
	return span{start, time.Since(start)}, nil
}

type span struct {
	start time.Time
	took  time.Duration
}

// alternate times commands in turn, so that the machine's moods touch them alike.
func (b *bench) alternate(runs int, commands ...func(run int) (*exec.Cmd, []byte)) ([]samples, error) {
	times := make([]samples, len(commands))
	for run := range runs {
		for i, command := range commands {
			ran, err := b.timed(command(run))
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], ran.took)
		}
	}
	return times, nil
}

func curl(home *lab.Home, path string, args ...string) *exec.Cmd {
	return home.Command("/usr/bin/curl", append(args, "--silent", "--fail", "--unix-socket", home.Paths.Socket(), "http://deckd"+path)...)
}

func measureHook(b *bench) error {
	deckd, agents, err := b.fleet()
	if err != nil {
		return err
	}
	const half = fleetSize / 2 // Each command has its own sessions, and so sends every kind of payload.
	hook := func(run int) (*exec.Cmd, []byte) {
		a := agents[run%half]
		return a.hook(deckd.Home), a.next()
	}
	times, err := b.alternate(b.runs, hook,
		func(run int) (*exec.Cmd, []byte) {
			return curl(deckd.Home, "/v1/hooks/claude", "--data-binary", "@-"), agents[half+run%half].next()
		},
		func(int) (*exec.Cmd, []byte) { return deckd.Command("/bin/true"), nil },
	)
	if err != nil {
		return err
	}
	// A hook exits 0 whatever happens, so only the store shows that it did its work.
	for _, a := range agents {
		if err := b.verifyCommitted(deckd, a.ID, a.turns*turnLength-len(a.pending)); err != nil {
			return err
		}
	}
	own, curls := times[0].percentile(50), times[1].percentile(50)
	b.judge(2*own <= curls, row{"One hook, whole process, p50", millis(own), "half of curl", "curl " + millis(curls) + ", true " + millis(times[2].percentile(50))})

	beforeCall := func(run int) (*exec.Cmd, []byte) { // That hook waits longest.
		return agents[run].hook(deckd.Home), agents[run].Shell("make").Pre()
	}
	deckd.process.Signal(syscall.SIGSTOP)
	if times, err = b.alternate(min(b.runs, 5), beforeCall); err != nil {
		return err
	}
	b.under("  with deckd frozen, slowest", times[0].percentile(100), time.Second, "")
	deckd.process.Kill()
	if times, err = b.alternate(b.runs, hook); err != nil {
		return err
	}
	b.under("  with deckd absent, p99", times[0].percentile(99), 20*time.Millisecond, "")
	return nil
}

// turnLength is how many payloads payload.Turn makes.
const turnLength = 6

func (b *bench) verifyCommitted(deckd server, session string, want int) error {
	events, err := deckd.Timeline(b.ctx, session)
	got := 0
	for _, event := range events {
		if event.Source == deck.FromHook {
			got++
		}
	}
	if err == nil && got != want {
		err = fmt.Errorf("session %s sent %d events, and deckd has %d", session, want, got)
	}
	return err
}

func measureList(b *bench) error {
	deckd, _, err := b.fleet()
	if err != nil {
		return err
	}
	listing, err := deckd.Command("deckctl", "ls").Output()
	if err != nil {
		return err
	}
	if rows := strings.Count(string(listing), "service"); rows != fleetSize {
		return fmt.Errorf("deckctl ls lists %d of %d sessions", rows, fleetSize)
	}
	times, err := b.alternate(b.runs,
		func(int) (*exec.Cmd, []byte) { return deckd.Command("deckctl", "ls"), nil },
		func(int) (*exec.Cmd, []byte) { return curl(deckd.Home, "/v1/sessions"), nil },
	)
	if err == nil {
		b.under("deckctl ls, 100 sessions, p50", times[0].percentile(50), 10*time.Millisecond, "curl "+millis(times[1].percentile(50)))
	}
	return err
}
