package supervisors

import (
	"deckd/actors/episode"
	"deckd/actors/relay"
)

// wireFleet has usage and episodes go to a hub, and come from workers. It follows wireHub and wireEpisodes.
func (d *daemon) wireFleet() {
	worker := d.api.Relay
	worker.Figures = relay.Figures{Usage: d.ledger.Figures, Episodes: d.episodes.Summaries, Project: d.ledger.Project}
	d.ledger.Observe(worker.StirUsage)
	d.ledger.ObserveText(worker.StirUsage)
	d.episodes.ObserveSaves(worker.StirEpisodes)

	d.ledger.Machine, d.ledger.Relayed, d.ledger.Workers = d.settings.Machine, d.store, d.api.Hub
	d.episodes.Machine = d.settings.Machine
	d.api.Fleet = episode.Fleet{Episodes: d.episodes, Relayed: d.store, Workers: d.api.Hub}
}
