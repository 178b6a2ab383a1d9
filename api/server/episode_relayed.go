package server

import (
	"context"

	"deckd/actors/relay"
)

// locateEpisode returns the id of the worker that has an episode, or "" if it is this machine's or nobody's.
func (r *run) locateEpisode(ctx context.Context, name string, to *destination) (machine string, err error) {
	found, err := r.Fleet.Locate(ctx, name)
	to.episode = found.ID
	return found.Machine, err
}

// sharesEpisode takes only a whole id, as sharesSession does.
func (r *run) sharesEpisode(ctx context.Context, terms relay.Terms, id string) error {
	found, err := r.Episodes.Store.Episode(ctx, id)
	if err != nil {
		return errNotShared
	}
	if shared, _ := r.Relay.SharesEpisode(ctx, terms.SharesFolder, &found.Episode); !shared {
		return errNotShared
	}
	return nil
}
