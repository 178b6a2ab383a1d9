package orca

import (
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/claude"
	"deckd/drivers/agent/codex"
	"deckd/drivers/agent/screen"
)

// dialogs reads the screen of whatever agent Orca runs, for its dialogs alone: no prompt is typed into an input box that deckd may not know.
type dialogs struct{}

// Read implements deck.ScreenReader.
func (dialogs) Read(s deck.Screen) deck.Sight {
	for _, reader := range []deck.ScreenReader{claude.Screen{}, codex.Screen{}} {
		if sight := reader.Read(s); sight.Input != nil || sight.Dialog != nil && len(sight.Dialog.Options) > 0 {
			return sight
		}
	}
	return deck.Sight{Dialog: numbered(screen.Rows(s))}
}

// numbered reads a question above a numbered menu at the foot of the screen. deckd cannot tell what an option
// grants, so none means allow or deny, and each needs scope act.
func numbered(rows []screen.Row) *deck.Dialog {
	const maxHintRows, maxTextRows = 2, 12
	menu, found := screen.FindMenu(rows, "❯›>→▶●", false)
	if !found || len(menu.Options) < 2 || len(rows)-menu.End > maxHintRows || !strings.Contains(rows[menu.Top].Text, " 1. ") {
		return nil
	}
	words := rows[max(0, menu.Top-maxTextRows):menu.Top]
	question := screen.Last(words, func(r screen.Row) bool { return strings.HasSuffix(r.Text, "?") })
	if question < 0 || slices.ContainsFunc(words[question:], screen.Row.IsRule) { // Below a rule it is a draft in an input box.
		return nil
	}
	return screen.Form{
		Title: deck.Line(words[question].Text, deck.SummaryLimit), Lasting: true, Danger: "read from the screen of an agent that deckd does not know",
	}.Match(words, menu)
}

// Pastes implements deck.ScreenReader.
func (dialogs) Pastes(string) []string { return nil }

// Offer implements deck.ScreenReader.
func (dialogs) Offer() deck.Offer { return deck.NoOffer }

// Modes implements deck.ScreenReader.
func (dialogs) Modes() []deck.Mode { return nil }
