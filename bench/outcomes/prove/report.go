package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"deckd/bench/outcomes"
)

type rule func(explained) *float64

func evidence(e explained) *float64 { return e.Found.Score }
func baseline(e explained) *float64 { return new(e.Facts.Baseline()) }
func asCoding(e explained) *float64 { return new(e.Facts.BaselineAsCoding()) }

func verdict(e explained, score rule) outcomes.Verdict {
	return outcomes.Verdict{Kind: e.Kind, Unsettled: e.Unsettled, Score: score(e)}
}

func measure(episodes []explained, score rule) outcomes.Measures {
	var verdicts []outcomes.Verdict
	for _, e := range episodes {
		verdicts = append(verdicts, verdict(e, score))
	}
	return outcomes.Measure(verdicts)
}

func list(episodes []explained) {
	slices.SortFunc(episodes, func(a, b explained) int {
		return cmp.Or(slices.Index(outcomes.Kinds, a.Kind)-slices.Index(outcomes.Kinds, b.Kind), strings.Compare(a.Name, b.Name))
	})
	for _, e := range episodes {
		mark, score := "", "null"
		if verdict(e, evidence).Wrong(outcomes.Threshold) {
			mark = "WRONG"
		}
		if e.Found.Score != nil {
			score = fmt.Sprintf("%.2f", *e.Found.Score)
		}
		fmt.Printf("%-5s  deckd %s  baseline %.1f  %s %s\n", mark, score, *baseline(e), e.Scenario, e.Found.Declined)
		for _, clue := range e.clues {
			fmt.Printf("         %+.2f %s: %s\n", clue.Weight, clue.Kind, clue.Text)
		}
	}
	fmt.Println()
}

// report prints the figures, and fails on a miss. The aim is set by whichever form of the baseline does better.
func report(name string, episodes []explained) error {
	ours, theirs, spared := measure(episodes, evidence), measure(episodes, baseline), measure(episodes, asCoding)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "%s, %d episodes\tdeckd\tbaseline\tbaseline, all as coding\n", name, len(episodes))
	row := func(label string, cell func(outcomes.Measures) any) {
		fmt.Fprintf(table, "%s\t%v\t%v\t%v\n", label, cell(ours), cell(theirs), cell(spared))
	}
	byKind := func(succeeds bool) {
		for _, kind := range outcomes.Kinds {
			if kind.Succeeds() == succeeds {
				row("    "+string(kind), func(m outcomes.Measures) any { return m.ByKind[kind] })
			}
		}
	}
	row(fmt.Sprint("errors at ", outcomes.Threshold), func(m outcomes.Measures) any { return m.Errors })
	row("  false failures", func(m outcomes.Measures) any { return m.FalseFailures })
	byKind(true)
	row("  false successes", func(m outcomes.Measures) any { return m.FalseSuccesses })
	byKind(false)
	row("  where the record is unsettled", func(m outcomes.Measures) any { return m.Unsettled })
	row("null scores", func(m outcomes.Measures) any { return m.Nulls })
	row("AUC", func(m outcomes.Measures) any { return strconv.FormatFloat(m.AUC, 'f', 3, 64) })
	row("errors at its best threshold", func(m outcomes.Measures) any {
		if math.IsInf(m.BestThreshold, 1) {
			return fmt.Sprint(m.BestErrors, " (none succeeds)")
		}
		return fmt.Sprintf("%d (%.2f)", m.BestErrors, m.BestThreshold)
	})
	if err := table.Flush(); err != nil {
		return err
	}
	aim := min(theirs.Errors, spared.Errors) / 3
	fmt.Printf("\nThe aim is at most %d errors. A third of the baseline's at its best threshold would be %d.\n", aim, min(theirs.BestErrors, spared.BestErrors)/3)
	if ours.Errors > aim {
		return fmt.Errorf("missed: %d errors", ours.Errors)
	}
	return nil
}
