package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"deckd/actors/deck"
	"deckd/bench/corpus"
	"deckd/bench/lab"
)

// archive is a corpus in a folder that stands for Claude Code's.
type archive struct {
	*corpus.Truth
	dir string
}

func (b *bench) corpus(megabytes int) (archive, error) {
	home, err := b.home()
	if err != nil {
		return archive{}, err
	}
	truth, err := corpus.Write(home.ClaudeDir, int64(megabytes)*1e6, b.seed)
	syscall.Sync() // The files stay cached, and writing them out must not fall into a timed run.
	return archive{truth, home.ClaudeDir}, err
}

func (b *bench) homeWith(a archive) (*lab.Home, error) {
	home, err := b.home()
	if err == nil {
		home.Setenv("CLAUDE_CONFIG_DIR", a.dir)
	}
	return home, err
}

// costs are the times and peak memories of some runs.
type costs struct {
	times samples
	peaks []float64 // MiB
}

func (c *costs) add(took time.Duration, peak float64) {
	c.times, c.peaks = append(c.times, took), append(c.peaks, peak)
}

func (c *costs) time() time.Duration { return c.times.percentile(50) }

func (c *costs) peak() float64 { return slices.Sorted(slices.Values(c.peaks))[(len(c.peaks)-1)/2] }

func mib(size float64) string { return fmt.Sprintf("%.1f MiB", size) }

// question is a command of deckctl, and a check of its answer.
type question struct {
	args  []string
	check func(output []byte) error
}

func (q question) ask(home *lab.Home) (answered time.Time, err error) {
	output, err := home.Command("deckctl", q.args...).Output()
	if answered = time.Now(); err != nil {
		return answered, fmt.Errorf("deckctl %q: %w", q.args, err)
	}
	return answered, q.check(output)
}

func (a archive) total() question {
	return question{[]string{"usage", "--json", "--tz", "UTC"}, func(output []byte) error {
		var report deck.UsageReport
		if err := json.Unmarshal(output, &report); err != nil {
			return err
		}
		return lab.Unless(report.Total.Tokens == a.Total.Tokens, "deckd counts %+v, and the truth is %+v", report.Total.Tokens, a.Total.Tokens)
	}}
}

// fromCold starts deckd on an empty store, and adds what it took to answer. deckd still runs afterwards.
func (b *bench) fromCold(a archive, q question, to *costs) (server, error) {
	home, err := b.homeWith(a)
	if err != nil {
		return server{}, err
	}
	start := time.Now()
	process, err := b.start(home.Command("deckd"))
	if err != nil {
		return server{}, err
	}
	for !process.Exited() { // The lab's own wait pauses for too long to be timed.
		if conn, err := net.Dial("unix", home.Paths.Socket()); err == nil {
			conn.Close()
			break
		}
		if err := b.sleep(time.Millisecond); err != nil {
			return server{}, err
		}
	}
	answered, err := q.ask(home)
	if err != nil {
		return server{}, err
	}
	peak, err := procField(process.PID, "status", "VmHWM:")
	to.add(answered.Sub(start), peak/1024)
	return server{home, process}, err
}

func (b *bench) ccusage(a archive, to *costs) error {
	home, err := b.homeWith(a)
	if err != nil {
		return err
	}
	var command *exec.Cmd
	if err := b.inLab(home, func(l *lab.Lab) { command = l.Ccusage("claude") }); err != nil {
		return err
	}
	// A child's peak starts at its parent's, so that is brought down to the present.
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return err
	}
	start := time.Now()
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("ccusage: %w", err)
	}
	to.add(time.Since(start), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	used, _, err := lab.CcusageTotal(string(output))
	if err != nil {
		return err
	}
	return lab.Unless(used == a.Total.Tokens, "ccusage counts %+v, and the truth is %+v", used, a.Total.Tokens)
}

func measureUsage(b *bench) error {
	a, err := b.corpus(b.megabytes)
	var own, peer costs
	var deckd server
	for round := 0; err == nil && round < b.rounds; round++ {
		if round > 0 {
			deckd.process.Kill() // It has gone on to index the text.
		}
		if err = b.ccusage(a, &peer); err == nil {
			deckd, err = b.fromCold(a, a.total(), &own)
		}
	}
	if err != nil {
		return err
	}
	b.judge(2*own.time() <= peer.time(), row{
		fmt.Sprintf("Exact usage of %d MB, empty store, p50", b.megabytes), millis(own.time()), "half of ccusage", "ccusage " + millis(peer.time()),
	})
	b.judge(2*own.peak() <= peer.peak(), row{"  peak memory", mib(own.peak()), "half of ccusage", "ccusage " + mib(peer.peak())})

	if _, err := a.mark().ask(deckd.Home); err != nil {
		return err
	}
	again, err := b.repeat(deckd, a.total())
	if err == nil {
		b.under("  the same report again, p50", again, 20*time.Millisecond, "ccusage "+millis(peer.time()))
	}
	return err
}

// repeat returns the median time of a question.
func (b *bench) repeat(deckd server, q question) (time.Duration, error) {
	var times samples
	for range min(b.runs, 100) {
		start := time.Now()
		answered, err := q.ask(deckd.Home)
		if err != nil {
			return 0, err
		}
		times = append(times, answered.Sub(start))
	}
	return times.percentile(50), b.ctx.Err()
}
