package scorecard

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"deckd/actors/deck"
	"deckd/actors/episode"
)

// catchUpWait is how long a new task waits for the latest episodes.
const catchUpWait = 500 * time.Millisecond

// Advise recommends one of the installed agents for a task's text, from the episodes that have been read so far.
func Advise(ctx context.Context, episodes Episodes, text string, installed []string) (deck.Recommendation, error) {
	briefly, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	behind := episodes.CatchUp(briefly) != nil
	advice, err := Recommend(ctx, episodes, episode.Filter{Category: suggested(text)}, append([]string{}, installed...))
	if behind {
		advice.Reason += " deckd has not read all of the history yet."
	}
	return advice, err
}

var cues = []struct {
	category deck.Category
	words    string
}{
	{deck.Coding, "add implement build create write support"},
	{deck.Debugging, "fix debug repair bug bugs crash crashes fails failing broken flaky regression"},
	{deck.Refactoring, "refactor rename extract simplify restructure tidy cleanup deduplicate"},
	{deck.Reviewing, "review audit"},
	{deck.Researching, "research investigate compare explain survey"},
	{deck.Planning, "plan design propose"},
	{deck.Operating, "deploy release install provision"},
}

// suggested is the category of the first word that hints at one.
func suggested(text string) deck.Category {
	for word := range strings.FieldsFuncSeq(strings.ToLower(deck.Clip(text, 500)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		for _, cue := range cues {
			if slices.Contains(strings.Fields(cue.words), word) {
				return cue.category
			}
		}
	}
	return deck.Coding
}
