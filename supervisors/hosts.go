package supervisors

import (
	"deckd/actors/proceed"
	"deckd/actors/session"
	"deckd/drivers/agent/refusal"
	"deckd/drivers/agent/sim"
	"deckd/drivers/host"
	"deckd/drivers/host/awake"
	"deckd/drivers/watch"
)

// wireHosts adds what reaches the user's own terminals, and what serves agents that work unattended.
func (d *daemon) wireHosts(sessions *session.Sessions) {
	placements := func() *watch.Placements {
		p := watch.NewPlacements()
		sessions.Observe(p.Observe)
		return p
	}
	layer := d.tree.layer("hosts")
	locator := &host.Locator{Placements: placements(), Sessions: sessions, Terminals: d.terminals, Log: d.log}
	layer.add("panes", d.caughtUp, locator.Serve)
	d.api.Focuser = &host.Focuser{Own: d.panes.Own, Placements: locator.Placements, Method: d.settings.FocusIn}
	layer.add("continuations", d.caughtUp, (&proceed.Planner{
		Sessions: sessions, Placements: placements(), Limits: d.limits.List, Read: refusal.Read, On: d.settings.ContinueAfterLimit,
	}).Serve)
	if d.settings.KeepAwake {
		layer.add("awake", d.caughtUp, (&awake.Keeper{Placements: placements(), Problems: d.problems, Pretend: []string{sim.Name}}).Serve)
	}
}
