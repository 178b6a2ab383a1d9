package lab

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"deckd/actors/deck"
)

// CcusageVersion is the release of the peer that totals and speed are held against.
const CcusageVersion = "20.0.24"

// Ccusage prepares that peer's daily report on one agent. It runs the program itself, without the start of npm's wrapper.
func (l *Lab) Ccusage(agent string) *exec.Cmd {
	l.T.Helper()
	native, _ := filepath.Glob(filepath.Join(l.installed("ccusage", CcusageVersion), "..", "..", "@ccusage", "*", "bin", "ccusage"))
	l.Must(Unless(len(native) == 1, "the package of ccusage holds the programs %q, want one", native))
	l.Must(os.Chmod(native[0], 0o755)) // The wrapper would see to that.
	return l.Command(native[0], agent, "daily", "--json", "--offline", "--timezone", "UTC")
}

// CcusageTotal reads such a report. For opencode, ccusage has reasoning in its total but in none of its classes.
func CcusageTotal(report string) (used deck.Tokens, usd float64, err error) {
	var parsed struct {
		Totals struct {
			InputTokens, CacheCreationTokens, CacheReadTokens, TotalTokens int64
			TotalCost, CostUSD                                             float64 // by agent
		}
	}
	err = json.Unmarshal([]byte(report), &parsed)
	t := parsed.Totals
	used = deck.Tokens{Input: t.InputTokens, CacheWrite: t.CacheCreationTokens, CacheRead: t.CacheReadTokens}
	used.Output = t.TotalTokens - used.Sum()
	return used, t.TotalCost + t.CostUSD, err
}
