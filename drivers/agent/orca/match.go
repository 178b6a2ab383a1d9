package orca

import (
	"maps"
	"slices"

	"deckd/actors/deck"
	app "deckd/drivers/host/orca"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

// place is an agent in a folder.
type place struct{ agent, dir string }

// match returns the keys of the panes whose agents deckd follows by itself. The environment of a session's process
// names its pane. A session on a server, as Codex's are, has only its folder to go by, and gets its pane from here.
func (r *roster) match(rows []row, live map[string]deck.Placement) (known map[string]bool, reports []deck.Report) {
	known = map[string]bool{}
	paneOf, served := map[int]string{}, map[place][]string{}
	for _, id := range slices.Sorted(maps.Keys(live)) {
		switch p, seat := live[id], live[id].Seat; {
		case p.Agent == Name:
		case seat.Pane.Listed():
			if slices.ContainsFunc(rows, func(r row) bool { return r.PaneKey == seat.Pane.ID && r.AgentType == p.Agent }) {
				known[seat.Pane.ID] = true
			} else {
				reports = append(reports, seatIn(p, deck.Pane{Host: deck.NoPane}))
			}
		case seat.Respawns && seat.Pane.Host == "":
			served[place{p.Agent, seat.Dir}] = append(served[place{p.Agent, seat.Dir}], id)
		case seat.PID != 0 && !seat.Respawns:
			key, cached := r.paneOf[seat.PID]
			if !cached {
				key = deck.Getenv(process.Environ(seat.PID), app.PaneVariable)
			}
			paneOf[seat.PID] = key
			// A job that was left running there, or another agent's tool, is not the agent that Orca lists.
			known[key] = known[key] || seat.Pane.Host == deck.Orca || slices.ContainsFunc(rows, func(r row) bool { return r.PaneKey == key && r.AgentType == p.Agent })
		}
	}
	r.paneOf = paneOf

	open := map[place][]string{}
	for _, row := range rows {
		if at := (place{row.AgentType, row.worktree.Path}); row.local() && !known[row.PaneKey] && len(served[at]) > 0 {
			open[at] = append(open[at], row.PaneKey)
		}
	}
	for at, keys := range open {
		sessions := served[at]
		if len(keys) > len(sessions) {
			continue // Some are unknown to deckd. A row too many is better than an agent that waits unseen.
		}
		for _, key := range keys {
			known[key] = true
		}
		if len(sessions) == 1 {
			reports = append(reports, seatIn(live[sessions[0]], r.pane(keys[0])))
		}
	}
	return known, reports
}

func seatIn(p deck.Placement, pane deck.Pane) deck.Report {
	return watch.Report(p.Agent, p.Session, deck.Event{Kind: deck.KindFacts, Source: deck.FromTerminal, Seat: deck.Seat{Pane: pane}})
}
