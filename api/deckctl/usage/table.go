package usage

import (
	"slices"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

// column is a table's column with the way to fill it.
type column struct {
	screen.Column
	cell func(deck.UsageRow) screen.Styled
}

// Print prints the table of a report that has one grouping.
func Print(out *screen.Printer, report deck.UsageReport) {
	(&options{Env: &cli.Env{Out: out}}).printTable(report)
}

func (o *options) printTable(report deck.UsageReport) {
	columns := o.columns(report)
	headers := make([]screen.Column, len(columns))
	for i, column := range columns {
		headers[i] = column.Column
	}
	rows := make([][]screen.Styled, len(report.Rows)+1)
	for i, row := range append(report.Rows, deck.UsageRow{Totals: report.Total}) {
		for _, column := range columns {
			rows[i] = append(rows[i], column.cell(row))
		}
	}
	total := rows[len(report.Rows)]
	total[0].Text = "Total"
	for i := range total {
		total[i] = screen.Bold.Of(total[i].Text)
	}
	o.Out.Table(headers, rows)
}

func (o *options) columns(report deck.UsageReport) []column {
	columns := []column{o.keyColumn(report, report.By, func(row deck.UsageRow) string { return row.Key })}
	if o.query.Split != "" {
		columns = append(columns, o.keyColumn(report, o.query.Split, func(row deck.UsageRow) string { return row.Split }))
	}
	if report.By == deck.BySession {
		columns = append(columns,
			column{screen.Column{Header: "AGENT", Drop: 6}, func(row deck.UsageRow) screen.Styled { return screen.Dim.Of(row.Agent) }},
			column{screen.Column{Header: "PROJECT", Min: 10, Drop: 1}, func(row deck.UsageRow) screen.Styled { return screen.Plain.Of(cli.ProjectName(row.Project)) }},
			column{screen.Column{Header: "TITLE", Min: 24}, func(row deck.UsageRow) screen.Styled { return screen.Plain.Of(row.Title) }},
		)
	}
	written, read := "CACHE WRITE", "CACHE READ"
	if o.Out.Terminal() && len(columns) > 1 { // Shorter headers keep both in 80 columns.
		written, read = "CACHE W", "CACHE R"
	}
	columns = append(columns,
		o.tokenColumn("INPUT", 3, func(t deck.Tokens) int64 { return t.Input }),
		o.tokenColumn("OUTPUT", 2, func(t deck.Tokens) int64 { return t.Output }),
		o.tokenColumn(written, 5, func(t deck.Tokens) int64 { return t.CacheWrite }),
		o.tokenColumn(read, 4, func(t deck.Tokens) int64 { return t.CacheRead }),
		column{screen.Column{Header: "COST", Right: true}, func(row deck.UsageRow) screen.Styled { return cli.Cost(row.Totals) }},
	)
	if slices.ContainsFunc(report.Rows, func(row deck.UsageRow) bool { return row.AgentCostUSD > 0 }) {
		columns = append(columns, column{screen.Column{Header: "AGENT SAYS", Right: true}, func(row deck.UsageRow) screen.Styled {
			if row.AgentCostUSD == 0 {
				return screen.Styled{}
			}
			return screen.Dim.Of(screen.Dollars(row.AgentCostUSD))
		}})
	}
	return columns
}

func (o *options) keyColumn(report deck.UsageReport, by deck.Grouping, key func(deck.UsageRow) string) column {
	header := screen.Column{Header: strings.ToUpper(string(by))}
	shorten := func(key string) string { return key }
	switch {
	case by == deck.ByModel:
		header.Min = 26
	case by == deck.ByProject && o.Out.Terminal():
		header.Min, header.KeepEnd, shorten = 24, true, cli.Tilde
	case by == deck.BySession && o.Out.Terminal():
		ids := make([]string, len(report.Rows))
		for i, row := range report.Rows {
			ids[i] = key(row)
		}
		short := cli.Prefixes(ids)
		shorten = func(id string) string { return short[id] }
	}
	return column{header, func(row deck.UsageRow) screen.Styled { return screen.Plain.Of(shorten(key(row))) }}
}

// tokenColumn rounds for a person, and is exact in a pipe.
func (o *options) tokenColumn(header string, drop int, count func(deck.Tokens) int64) column {
	return column{screen.Column{Header: header, Right: true, Drop: drop}, func(row deck.UsageRow) screen.Styled {
		if o.Out.Terminal() {
			return screen.Plain.Of(screen.Compact(count(row.Tokens)))
		}
		return screen.Plain.Of(strconv.FormatInt(count(row.Tokens), 10))
	}}
}
