package usage

import (
	"strconv"
	"strings"

	"deckd/actors/deck"
)

// records has no total, which would double every sum in a spreadsheet. An unknown cost is an empty cell.
func (o *options) records(report deck.UsageReport) [][]string {
	split, sessions := o.query.Split != "", report.By == deck.BySession
	header := []string{string(report.By)}
	if split {
		header = append(header, string(o.query.Split))
	}
	header = append(header, "input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens", "responses", "cost_usd", "unpriced_models")
	if sessions {
		header = append(header, "agent_cost_usd", "agent", "project", "title")
	}
	records := [][]string{header}
	for _, row := range report.Rows {
		record := []string{row.Key}
		if split {
			record = append(record, row.Split)
		}
		for _, count := range []int64{row.Input, row.Output, row.CacheWrite, row.CacheRead, row.Responses} {
			record = append(record, strconv.FormatInt(count, 10))
		}
		var cost, agentCost string
		if row.CostUSD != nil {
			cost = strconv.FormatFloat(*row.CostUSD, 'f', -1, 64)
		}
		if row.AgentCostUSD > 0 {
			agentCost = strconv.FormatFloat(row.AgentCostUSD, 'f', -1, 64)
		}
		record = append(record, cost, strings.Join(row.Unpriced, " "))
		if sessions {
			record = append(record, agentCost, row.Agent, row.Project, row.Title)
		}
		records = append(records, record)
	}
	return records
}
