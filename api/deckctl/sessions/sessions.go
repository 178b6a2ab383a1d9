// Package sessions holds the commands that list, follow and steer sessions.
package sessions

import (
	"cmp"
	"fmt"
	"path"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

// State is a session's state in its colour.
func State(s deck.Session) screen.Styled {
	style := screen.Dim
	switch {
	case s.State == deck.Waiting, s.State == deck.Working && s.Watchdog != deck.NoFinding:
		style = screen.Yellow
	case s.State == deck.Errored:
		style = screen.Red
	case s.State == deck.Working:
		style = screen.Cyan
	case s.Activity == deck.Done:
		style = screen.Green
	}
	if s.Unreachable && s.State != deck.Ended {
		return screen.Red.Of("unreachable")
	}
	return style.Of(string(s.State))
}

var budgetWords = map[deck.BudgetState]string{deck.BudgetWarning: "near budget", deck.BudgetExceeded: "over budget"}

// Doing says in one line what a session does, or what it needs.
func Doing(s deck.Session) string {
	head, detail := string(s.Activity), s.Reason
	switch {
	case s.State == deck.Waiting && s.Requests > 0:
		head, detail = deck.Count(s.Requests, "request"), s.ToolSummary
	case s.State == deck.Working:
		detail = cmp.Or(s.Reason, s.ToolSummary, s.Tool)
	case s.Activity == deck.Done:
		detail = s.LastReply
	}
	if s.Stopping {
		head = "stopping"
	}
	if s.Unreachable && s.State != deck.Ended {
		head = cli.JoinSet(", ", "was "+string(s.State), head)
	}
	head = cli.JoinSet(", ", budgetWords[s.Budget], string(s.Watchdog), head)
	if s.Collision != "" {
		head = cli.JoinSet(", ", "collides on "+path.Base(s.Collision), head)
	}
	if len(s.Subagents) > 0 {
		head = cli.JoinSet(", ", head, deck.Count(len(s.Subagents), "subagent"))
	}
	if !s.ContinuesAt.IsZero() {
		head = cli.JoinSet(", ", head, "continues "+s.ContinuesAt.Local().Format("Mon 15:04"))
		s.Queued--
	}
	if s.Queued > 0 {
		head = cli.JoinSet(", ", head, fmt.Sprint(s.Queued, " queued"))
	}
	return cli.JoinSet(": ", head, detail)
}

// Machine is where a session runs, in red while that is out of reach.
func Machine(s deck.Session) screen.Styled {
	if s.Unreachable {
		return screen.Red.Of(s.Machine)
	}
	return screen.Plain.Of(s.Machine)
}

// ContextUse is a share of the window where that is known, and else a count.
func ContextUse(s deck.Session) string {
	switch {
	case s.ContextUsed == 0:
		return ""
	case s.ContextWindow == 0:
		return fmt.Sprintf("%dk", (s.ContextUsed+999)/1000)
	}
	return fmt.Sprintf("%d%%", 100*s.ContextUsed/s.ContextWindow)
}

// Cost is what a session has cost.
func Cost(s deck.Session) screen.Styled {
	totals := deck.Totals{Unpriced: s.Unpriced}
	if s.CostUSD > 0 {
		totals.CostUSD = &s.CostUSD
	}
	return cli.Cost(totals)
}
