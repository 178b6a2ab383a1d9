package access

import (
	"slices"
	"strings"

	"deckd/actors/deck"
)

const (
	maxClaimedName = 32
	maxChosenName  = 64
	// byPassword stands where a device's admitter would.
	byPassword = "password"
)

// reserved are the first words of those in the audit log that are no device.
var reserved = []string{deck.Owner, deck.TerminalUser, byPassword, "deckd", "rule", "budget", "watchdog", "continue_after_limit", "hub", "stranger"}

// checkName holds a name that an admin chose to ASCII without brackets, so that no look-alike passes for another.
func checkName(name string) error {
	words := strings.Fields(strings.ToLower(name))
	if len(name) > maxChosenName || !deck.ValidID(strings.ReplaceAll(name, " ", "-")) || strings.Join(words, " ") != strings.ToLower(name) {
		return deck.Errorf(deck.Invalid, "a device's name takes up to %d ASCII letters, digits, single spaces and -_.:", maxChosenName)
	}
	if slices.Contains(reserved, words[0]) || strings.EqualFold(name, deck.InsideAgent) {
		return deck.Errorf(deck.Invalid, "a device's name cannot be %q, which the audit log uses for what is no device", name)
	}
	return nil
}

// plainName makes one harmless word of what a stranger calls itself.
func plainName(claimed string) string {
	words := strings.FieldsFunc(deck.Clip(claimed, deck.NameLimit), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	name := strings.Join(words, "-")
	posing := slices.ContainsFunc(reserved, func(word string) bool {
		return strings.HasPrefix(strings.ToLower(strings.Join(words, "_")), word)
	})
	if name == "" || posing {
		name = string(deck.BrowserDevice) + "-" + name
	}
	return strings.TrimRight(name[:min(len(name), maxClaimedName)], "-")
}
