package cli

import (
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
)

// Cost shows a sum. One that lacks unpriced models is a lower bound, and one of nothing is empty.
func Cost(totals deck.Totals) screen.Styled {
	switch partial := len(totals.Unpriced) > 0; {
	case totals.CostUSD == nil && partial:
		return screen.Yellow.Of("unpriced")
	case totals.CostUSD == nil:
		return screen.Styled{}
	case partial:
		return screen.Yellow.Of(">" + screen.Dollars(*totals.CostUSD))
	}
	return screen.Plain.Of(screen.Dollars(*totals.CostUSD))
}

// DescribeCost adds to a session's cost what it lacks, and its agent's own running total.
func DescribeCost(cost screen.Styled, unpriced []string, agentUSD float64) string {
	text := cost.Text
	if len(unpriced) > 0 {
		text += " (no price for " + strings.Join(unpriced, ", ") + ")"
	}
	if agentUSD > 0 {
		text = strings.TrimPrefix(text+"; the agent's own total is "+screen.Dollars(agentUSD), "; ")
	}
	return text
}

// NoteUnpriced names the models that the costs above leave out, with the fix.
func (e *Env) NoteUnpriced(models []string) {
	if len(models) > 0 {
		names := screen.Line(strings.Join(slices.Compact(slices.Sorted(slices.Values(models))), ", "))
		e.Note("%s %s.\nTheir cost is left out. Set a price in config.toml, as `deckctl prices --help` shows.", screen.Yellow.Of("Unpriced models:"), names)
	}
}
