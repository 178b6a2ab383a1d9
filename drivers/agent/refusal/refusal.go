// Package refusal reads the errors in which agents say that a usage limit has been reached.
package refusal

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/actors/proceed"
)

// claudeGrace lets Claude Code go first: unless told not to, it continues by itself some time after the reset.
const claudeGrace = 3 * time.Minute

var patterns = sync.OnceValues(func() (limit, reset *regexp.Regexp) {
	return regexp.MustCompile(`(?i)(usage|rate)[ _-]?limit|\b429\b|hit your [^.]*limit`),
		// Claude Code: "resets 3pm (Europe/Berlin)", "resets Jan 5, 2:17pm (UTC)". Codex: "try again at Jan 5th, 2027 2:17 PM".
		regexp.MustCompile(`(?i)(?:resets|try again at) (?:([a-z]{3} \d\d?)(?:st|nd|rd|th)?(?:,| at) (?:(\d{4})(?:,| at)? )?)?(\d\d?)(:\d\d)?[ \x{202f}]?([ap]m)(?: \(([^)]+)\))?`)
})

// Read takes the text of an error that came at the given time. It reports false for one that is about no limit.
func Read(agent, text string, at time.Time) (refusal proceed.Refusal, limited bool) {
	limit, reset := patterns()
	if !limit.MatchString(text) {
		return refusal, false
	}
	if agent == "claude" {
		refusal.Grace = claudeGrace
	}
	if match := reset.FindStringSubmatch(text); match != nil {
		refusal.Minute = moment(match[1], match[2], match[3]+cmp.Or(match[4], ":00")+strings.ToLower(match[5]), match[6], at)
	}
	return refusal, true
}

// moment fills in what a time leaves out. Without a zone it is this machine's, as the agent's is.
func moment(day, year, clock, zone string, at time.Time) time.Time {
	location, err := time.LoadLocation(cmp.Or(zone, "Local"))
	if err != nil {
		return time.Time{}
	}
	at = at.In(location)
	named, err := time.ParseInLocation("Jan 2 2006 3:04pm", cmp.Or(day, at.Format("Jan 2"))+" "+cmp.Or(year, strconv.Itoa(at.Year()))+" "+clock, location)
	// One that has only just passed is what a try at the reset may be told, and not tomorrow's.
	switch past := at.Sub(named); {
	case err != nil:
		return time.Time{}
	case day == "" && past > 10*time.Minute:
		return named.AddDate(0, 0, 1)
	case day != "" && year == "" && past > 24*time.Hour:
		return named.AddDate(1, 0, 0)
	}
	return named
}
