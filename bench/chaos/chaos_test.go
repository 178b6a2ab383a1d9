//go:build linux

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/config/need"
)

func TestMain(m *testing.M) {
	if os.Getenv(mountsVariable) == "" {
		os.Exit(buildAndRun(m))
	}
	os.Exit(isolateAndRun(m))
}

const binVariable = "DECKD_TEST_CHAOS_BIN"

// buildAndRun builds outside the namespaces, where Go may have to download. Only deckd differs from what `make test` has built.
func buildAndRun(m *testing.M) int {
	if os.Getenv(binVariable) != "" {
		return isolateAndRun(m)
	}
	bin, err := os.MkdirTemp("", "deckd-chaos")
	if err == nil {
		defer os.RemoveAll(bin)
		build := exec.Command("go", "build", "-tags=chaos", "-buildvcs=false", "-ldflags=-s", "-o", bin+"/", ".")
		for _, program := range []string{"deckctl", "deckhook"} {
			if built := os.Getenv("DECKD_TEST_BIN"); built == "" {
				build.Args = append(build.Args, "./api/"+program)
			} else {
				err = errors.Join(err, os.Symlink(filepath.Join(built, program), filepath.Join(bin, program)))
			}
		}
		build.Dir, build.Stderr = lab.Root(), os.Stderr
		err = errors.Join(err, build.Run(), os.Setenv(binVariable, bin))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return isolateAndRun(m)
}

func isolateAndRun(m *testing.M) int {
	if code, ran := runIsolated("-test.list=^$"); ran {
		return code
	}
	return m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachFaultOnceAndEachCheckCanFail(t *testing.T) {
	need.Program(t, "tmux")
	if errShared != nil {
		need.Missing(t, fmt.Sprintf("mount and network namespaces (%v)", errShared))
	}
	r, err := newRig(t.Context(), options{
		bin: os.Getenv(binVariable), seed: 1, out: t.Output(), pace: 25 * time.Millisecond, hookBound: lab.Patience / 2, patience: lab.Patience, brief: true,
	})
	defer func() { must(t, r.close(t.Failed())) }()
	must(t, err)
	plan, err := draw(r.seed, len(kinds), "")
	must(t, err)
	must(t, r.endure(plan))

	r.out = io.Discard
	wantBroken := func(promise, err error) {
		t.Helper()
		if !errors.Is(err, promise) {
			t.Errorf("the check says %v, want %q", err, promise)
		}
	}
	// Each audit looks at one session, so that no harm hides another.
	told := r.ledger.events
	auditAfter := func(event sent, query string) error {
		timeline, err := r.Timeline(t.Context(), event.session)
		must(t, err)
		target := byMark(timeline)[event.mark][0]
		if event.kind == deck.KindRequest {
			target = timeline[slices.IndexFunc(timeline, func(e deck.Event) bool { return e.Kind == deck.KindAnswer && e.RequestID == target.Request.ID })]
		}
		must(t, r.inStore(func(conn *sql.Conn) error {
			_, err := conn.ExecContext(t.Context(), query, target.ID)
			return err
		}))
		r.ledger.events = []sent{event}
		return r.audit()
	}
	const remove = `DELETE FROM events WHERE id = ?`
	const repeat = `UPDATE events SET data = (SELECT data FROM events WHERE id = ?1)
		WHERE seq = (SELECT MAX(seq) FROM events WHERE session = (SELECT session FROM events WHERE id = ?1))`
	prompts := slices.DeleteFunc(slices.Clone(told), func(e sent) bool { return e.session != r.ledger.witness || e.kind != deck.KindPrompt })
	answered := told[slices.IndexFunc(told, func(e sent) bool { return e.printed != "" && len(r.ledger.wins[e.text]) == 1 })]

	misled := answered
	misled.printed = `{"decision":"another"}`
	r.ledger.events = []sent{misled}
	wantBroken(errTwice, r.audit())
	winner := r.ledger.wins[answered.text]
	r.ledger.events, r.ledger.wins[answered.text] = []sent{answered}, slices.Repeat(winner, 2)
	wantBroken(errTwice, r.audit())
	r.ledger.wins[answered.text] = winner
	must(t, r.audit())
	wantBroken(errTwice, auditAfter(answered, repeat))
	wantBroken(errLost, auditAfter(prompts[0], remove))
	wantBroken(errDoubled, auditAfter(prompts[1], repeat))

	for script, bound := range map[string]time.Duration{"exit 2": r.hookBound, "echo no": r.hookBound, "exec sleep 60": time.Millisecond} {
		r.Bin, r.hookBound = t.TempDir(), bound
		must(t, lab.Unshared(func() error {
			return os.WriteFile(filepath.Join(r.Bin, "deckhook"), []byte("#!/bin/sh\n"+script+"\n"), 0o700)
		}))
		c := conversation{agent: r.agents[0], Session: payload.NewSession(r.Work, r.ClaudeDir), process: new(lab.Process)}
		c.runHook(mark{}, "generic", nil)
		wantBroken(errBlocked, r.ledger.verdict())
	}

	r.deckd.Signal(syscall.SIGSTOP)
	frozen := &rig{options: options{patience: time.Millisecond}, Home: r.Home, ctx: r.ctx, deckd: r.deckd, hub: r.hub}
	wantBroken(errStuck, frozen.serving())
}

func TestASeedGivesOnePlan(t *testing.T) {
	plans := make([][]fault, 3)
	for i, seed := range []uint64{7, 7, 8} {
		var err error
		plans[i], err = draw(seed, 1000, "")
		must(t, err)
	}
	if len(plans[0]) != 1000 || !reflect.DeepEqual(plans[0], plans[1]) || reflect.DeepEqual(plans[0], plans[2]) {
		t.Error("the plan does not follow from the seed")
	}
}

func TestASoakTellsALeakFromWarmingUpAndBursts(t *testing.T) {
	for _, g := range gauges {
		var steady, leaking []float64
		for n := range soakSamples {
			level := 40 + float64(min(n, soakSamples/3))/10 + float64(n%2*n)
			steady, leaking = append(steady, level), append(leaking, level+float64(n)/20)
		}
		if _, err := g.flat(steady); err != nil {
			t.Error(err)
		}
		for _, series := range [][]float64{leaking, make([]float64, soakSamples)} {
			if _, err := g.flat(series); !errors.Is(err, errLeak) {
				t.Errorf("%s: a leak or a missing metric passes", g.name)
			}
		}
	}
}
