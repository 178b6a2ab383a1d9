package outcomes

import (
	"regexp"
	"slices"
)

// Facts are what AgentDeck's outcome rule, the baseline, looks at. They come from the script, so it never misses a hook.
type Facts struct {
	Turns   int
	Seconds float64
	Calls   Calls
	Head    string // at the start
	// HeadMoved is true if HEAD was another commit at the session's end, or is now.
	HeadMoved bool
}

// Calls counts tools by what they do, whatever an agent names them.
type Calls struct {
	Reads, Edits, Writes int
	Commands             []string
}

func (c Calls) total() int { return c.Reads + c.Edits + c.Writes + len(c.Commands) }

// Baseline is the rule's score: work that is not coding succeeds by having a turn.
func (f Facts) Baseline() float64 {
	if f.Turns > 0 && !f.coding() {
		return 1
	}
	return f.BaselineAsCoding()
}

// BaselineAsCoding spares the rule the mistakes of its classifier, since every episode here is coding.
// Its cases for a rival or a later session in the project are left out, since each repository has only one.
func (f Facts) BaselineAsCoding() float64 {
	switch {
	case f.HeadMoved:
		return 1
	case f.Seconds < 30 && f.Calls.total() <= 1:
		return 0.3
	case f.Seconds > 300:
		return 0.2
	}
	return 0.5
}

var testWord = regexp.MustCompile(`(?i)\b(test|vitest|jest|pytest)\b`)

// coding follows the classifier's order, without its cases for plan mode, subagents and search tools, which no scenario uses.
func (f Facts) coding() bool {
	calls, changes := f.Calls, f.Calls.Edits+f.Calls.Writes
	share := func(n int) float64 { return float64(n) / float64(calls.total()) }
	conversation := calls.total() <= 2 && f.Seconds < 120
	planning := f.Turns <= 3 && calls.total() <= 5 && changes == 0
	debugging := slices.ContainsFunc(calls.Commands, testWord.MatchString) && changes > 0 && share(len(calls.Commands)) > 0.2
	review := share(calls.Reads) > 0.5 && calls.total() >= 5 && calls.Edits <= 1 && calls.Writes == 0
	return !conversation && !planning && (debugging || share(changes) > 0.3 || !review)
}
