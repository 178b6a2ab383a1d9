package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// table prints each figure as soon as it is known.
type table struct {
	out    io.Writer
	misses int
}

type row struct{ measure, figure, target, baseline string }

func newTable(out io.Writer) *table {
	t := &table{out: out}
	t.print("", row{"MEASURE", "DECKD", "TARGET", "BASELINE"})
	return t
}

func (t *table) print(verdict string, r row) {
	fmt.Fprintf(t.out, "%-4s  %-46s %12s  %-20s %s\n", verdict, r.measure, r.figure, r.target, r.baseline)
}

func (t *table) judge(met bool, r row) {
	if met {
		t.print("pass", r)
		return
	}
	t.misses++
	t.print("MISS", r)
}

// under judges a time against a limit.
func (t *table) under(measure string, took, limit time.Duration, baseline string) {
	t.judge(took < limit, row{measure, millis(took), "under " + limit.String(), baseline})
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

type samples []time.Duration

// percentile is by nearest rank, so it is always a time that was measured.
func (s samples) percentile(p float64) time.Duration {
	slices.Sort(s)
	return s[int(math.Ceil(p*float64(len(s))/100))-1]
}
