package top

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/budget"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/prices"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/deckctl/usage"
)

func (m *model) todayLine() tui.Line {
	if today := m.read.today.value; today != nil && today.Total.Responses > 0 {
		return tui.Line{screen.Dim.Of("today "), cli.Cost(today.Total)}
	}
	return nil
}

// gauge is a plan's window or a budget.
type gauge struct {
	name    string
	percent float64
	style   screen.Style
}

func (m *model) allGauges() (gauges []gauge) {
	for _, l := range listed(&m.read.limits) {
		if l.Outlook != deck.OutlookReset {
			style := map[deck.Outlook]screen.Style{deck.OutlookRunsOut: screen.Yellow, deck.OutlookFull: screen.Red}[l.Outlook]
			gauges = append(gauges, gauge{cli.JoinSet(" ", l.Agent, l.Window, l.Pool), l.UsedPercent, style})
		}
	}
	for _, b := range listed(&m.read.budgets) {
		style := map[deck.BudgetState]screen.Style{deck.BudgetWarning: screen.Yellow, deck.BudgetExceeded: screen.Red}[b.State]
		if b.CapUSD > 0 {
			gauges = append(gauges, gauge{b.Name, 100 * b.SpentUSD / b.CapUSD, style})
		}
	}
	slices.SortStableFunc(gauges, func(a, b gauge) int { return int(b.percent) - int(a.percent) })
	return gauges
}

// figure rounds down, so that 100% means full.
func (g gauge) figure() screen.Styled {
	return g.style.Of(fmt.Sprintf("%.0f%%", math.Floor(g.percent)))
}

// tightestGauge is the fullest of those that warn, if any does.
func (m *model) tightestGauge() tui.Line {
	for _, g := range m.allGauges() {
		if g.style != screen.Plain {
			return tui.Line{g.style.Of(g.name + " "), g.figure()}
		}
	}
	return nil
}

// gauges are usage at a glance.
func (m *model) gauges() (lines []tui.Line) {
	const bar = 12
	if today := m.read.today.value; today != nil && today.Total.Responses > 0 {
		cost := cli.Cost(today.Total)
		lines = append(lines, tui.Line{tui.Plain(" Today "), cost.Style.Of(cli.DescribeCost(cost, today.Unpriced, 0)), screen.Dim.Of("  " + screen.Compact(today.Total.Sum()) + " tokens")})
	}
	for _, g := range m.allGauges() {
		full := int(min(max(g.percent, 0), 100) * bar / 100)
		lines = append(lines, slices.Concat(
			tui.Line{tui.Spaces(1), g.style.Of(strings.Repeat("█", full)), screen.Dim.Of(strings.Repeat("░", bar-full) + " ")},
			m.Fit(tui.Line{g.figure()}, 5), tui.Line{tui.Plain(g.name)},
		))
	}
	return lines
}

func (m *model) usageLines(width int) []tui.Line {
	today := m.read.today.value
	lines := usageSection(m, "Today", &m.read.today, today != nil && len(today.Rows) > 0, "No usage today.", func(out *screen.Printer) {
		usage.Print(out, *today)
		if len(today.Unpriced) > 0 {
			out.Printf("%s %s. Their cost is left out.\n", screen.Yellow.Of("Unpriced models:"), strings.Join(today.Unpriced, ", "))
		}
		if today.Unreadable > 0 {
			out.Printf("%s\n", screen.Yellow.Of("Some of the agents' files could not be read. See `deckctl doctor`."))
		}
	}, width)
	limits, budgets := listed(&m.read.limits), listed(&m.read.budgets)
	return slices.Concat(lines,
		usageSection(m, "Plan limits", &m.read.limits, len(limits) > 0, "No agent has reported any. See `deckctl limits --help`.",
			func(out *screen.Printer) { prices.PrintLimits(out, limits, m.Now) }, width),
		usageSection(m, "Budgets", &m.read.budgets, len(budgets) > 0, "No budgets. `deckctl budget set 50 --day` makes one.",
			func(out *screen.Printer) { budget.Print(out, budgets, m.Now) }, width),
	)
}

func usageSection[T any](m *model, title string, q *query[T], filled bool, none string, write func(*screen.Printer), width int) []tui.Line {
	body := []tui.Line{{screen.Dim.Of(none)}}
	if q.value == nil {
		body = m.pending(q.err, width-2)
	} else if filled {
		body = m.Printed(width-2, write)
	}
	return slices.Concat([]tui.Line{m.Rule(tui.Line{screen.Bold.Of(title)}, nil, width)}, tui.Indent(body), []tui.Line{nil})
}

// pending stands in for what has not been read.
func (m *model) pending(err error, width int) []tui.Line {
	if err != nil {
		return m.Prose(screen.Red.Of(err.Error()), width)
	}
	return []tui.Line{{screen.Dim.Of("…")}}
}
