package rules

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

// BenchmarkHook times the whole hook before a shell call, in turns on a deckd without rules and one with 1,000.
func BenchmarkHook(b *testing.B) {
	labs := []*lab.Lab{lab.New(b), lab.New(b)}
	var sessions []*payload.Session
	for _, l := range labs {
		l.Git("init")
		l.Deckd()
		sessions = append(sessions, payload.NewSession(l.Work, l.ClaudeDir))
	}
	for i := range 1000 {
		pattern := fmt.Sprintf([]string{"go task%d *", "tool%d **", "edit:dir%d/**", "read:secret%d", "fetch:host%d.test"}[i%5], i)
		lab.Call(labs[1], ops.AddRule, deck.NewRule{Effect: []deck.Verdict{deck.RuleAllows, deck.RuleDenies}[i%2], Pattern: pattern, Project: labs[1].Work})
	}
	times := make([][]time.Duration, len(labs))
	for b.Loop() {
		for i, l := range labs {
			hook := l.HookCommand(sessions[i].Shell("go test -run TestUpload -count 20 ./upload").Pre())
			began := time.Now()
			l.Must(hook.Run())
			times[i] = append(times[i], time.Since(began))
		}
	}
	for i, unit := range []string{"p50-µs/no-rules", "p50-µs/1000-rules"} {
		slices.Sort(times[i])
		b.ReportMetric(float64(times[i][len(times[i])/2].Microseconds()), unit)
	}
}
