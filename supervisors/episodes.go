package supervisors

import (
	"context"
	"maps"
	"slices"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/session"
	"deckd/drivers/git"
)

// wireEpisodes comes after the agents' drivers and the tasks.
func (d *daemon) wireEpisodes(sessions *session.Sessions) {
	readers := map[string]deck.Rereader{}
	for agent, chatter := range d.chats.Chatters {
		if reader, can := chatter.(deck.Rereader); can {
			readers[agent] = reader
		}
	}
	agents := slices.AppendSeq(slices.Collect(maps.Keys(readers)), maps.Keys(d.api.Hooks.Agents))
	slices.Sort(agents)
	d.episodes = episode.New(episode.Options{
		Store: d.store, Ledger: d.ledger, Readers: readers, Agents: slices.Compact(agents), Problems: d.problems, Live: d.board.Session,
		History: git.History{}, ProjectOf: git.Project, RepoStamp: git.Stamp, Bulk: d.gc.weigh,
		Changed: func() { d.board.Changed(deck.EpisodesTopic, "") },
		Titled: func(ctx context.Context, title string) (string, error) {
			seen, err := sessions.Find(ctx, title)
			if deck.CodeOf(err) != deck.NotFound {
				return seen.ID, err
			}
			past, err := d.ledger.Conversation(ctx, title)
			return past.ID, err
		},
	})
	d.api.Episodes = d.episodes
	sessions.Listen(d.episodes.Stir)
	d.tasks.Observe(d.episodes.StirTask)
	d.ledger.Observe(d.episodes.Grown)
	d.ledger.ObserveText(d.episodes.Grown)
	d.tree.layer("episodes").add("episodes", d.caughtUp, d.episodes.Serve)
}
