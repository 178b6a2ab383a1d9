package episode

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/ledger"
)

// FleetStore has the workers' episodes beside this machine's. In each that it gives, Machine is a worker's id or empty.
type FleetStore interface {
	// FleetEpisodes is Store.Episodes for all machines.
	FleetEpisodes(ctx context.Context, filter Filter, each func(*Record)) error
	RelayedMarks(ctx context.Context, filter Filter, each func(Mark)) error
	// RelayedEpisodeNames is Store.EpisodeNames for the workers.
	RelayedEpisodeNames(ctx context.Context, prefix string, limit int) (episodes, sessions []string, err error)
}

// Fleet reads the episodes of all machines. Judges do not use it, so they never meet a worker's.
type Fleet struct {
	*Episodes
	Relayed FleetStore
	Workers ledger.Workers
}

// List is Episodes.List for all machines. Each numbers its tasks itself, so a worker's is named MACHINE/ID.
func (f Fleet) List(ctx context.Context, filter Filter) ([]deck.Episode, error) {
	worker, task, ofWorker := strings.Cut(filter.Task, "/")
	if !f.Workers.Active() || filter.Task != "" && !ofWorker {
		return f.Episodes.List(ctx, filter)
	}
	limit := filter.Limit
	if ofWorker {
		filter.Task, filter.Limit = task, 0
	}
	err := oneOf("band", filter.Band)
	if err == nil && filter.Before != "" {
		if _, err = f.first(ctx, Filter{ID: filter.Before}); deck.CodeOf(err) == deck.NotFound {
			_, err = f.Store.Episode(ctx, filter.Before)
		}
	}
	if err != nil {
		return nil, err
	}
	defer f.work.Add(1)
	list := []deck.Episode{}
	err = f.Relayed.FleetEpisodes(ctx, filter, func(r *Record) {
		episode := r.view()
		if episode.Machine, episode.Relayed = f.Machine, r.Machine != ""; episode.Relayed {
			episode.Machine = f.Workers.MachineName(r.Machine)
		}
		if !ofWorker || episode.Machine == worker && (limit == 0 || len(list) < limit) {
			list = append(list, episode)
		}
	})
	return list, err
}

// Marks is Episodes.Marks for all machines.
func (f Fleet) Marks(ctx context.Context, filter Filter, each func(Mark)) error {
	if err := f.Episodes.Marks(ctx, filter, each); err != nil || !f.Workers.Active() {
		return err
	}
	return f.Relayed.RelayedMarks(ctx, filter, func(mark Mark) {
		mark.Machine = f.Workers.MachineName(mark.Machine)
		each(mark)
	})
}

// Session is Episodes.Session, and else takes a prefix of a worker's session.
func (f Fleet) Session(ctx context.Context, name string) (string, error) {
	id, err := f.Episodes.Session(ctx, name)
	if err != nil || id != name || !f.Workers.Active() {
		return id, err
	}
	_, sessions, err := f.Relayed.RelayedEpisodeNames(ctx, name, shownNames)
	switch {
	case err != nil || len(sessions) == 0 || slices.Contains(sessions, name):
		return name, err
	case len(sessions) > 1:
		return "", ambiguous(name, "sessions", sessions)
	}
	return sessions[0], nil
}

// Locate resolves a name to a worker's episode, whose Machine is the worker's id. That is empty for any other name.
func (f Fleet) Locate(ctx context.Context, name string) (none deck.Episode, err error) {
	episodes, sessions, err := f.Relayed.RelayedEpisodeNames(ctx, name, shownNames)
	if err != nil || len(episodes)+len(sessions) == 0 {
		return none, err
	}
	ownEpisodes, ownSessions, err := f.Store.EpisodeNames(ctx, name, shownNames)
	own, filter := slices.Concat(ownEpisodes, ownSessions), Filter{}
	switch all := slices.Concat(own, episodes, sessions); {
	case err != nil || slices.Contains(own, name):
		return none, err
	case slices.Contains(episodes, name):
		filter.ID = name
	case slices.Contains(sessions, name):
		filter.Session = name
	case len(all) > 1:
		return none, ambiguous(name, "episodes or sessions", all)
	case len(episodes) == 1:
		filter.ID = episodes[0]
	default:
		filter.Session = sessions[0]
	}
	return f.first(ctx, filter)
}

func (f Fleet) first(ctx context.Context, filter Filter) (episode deck.Episode, err error) {
	filter.Limit = 1
	if err = f.Relayed.FleetEpisodes(ctx, filter, func(r *Record) { episode = r.Episode }); err == nil && episode.ID == "" {
		err = deck.Errorf(deck.NotFound, "no episode is named %q", deck.Line(cmp.Or(filter.ID, filter.Session), deck.NameLimit))
	}
	return episode, err
}

// ObserveSaves adds an observer, which hears the ids of the episodes that have changed or gone. It must not block, and comes before the services start.
func (e *Episodes) ObserveSaves(observer func(episodes []string)) {
	e.saved = append(e.saved, observer)
}

func (e *Episodes) tellOfSave(change Change) {
	ids := slices.Clone(change.Gone)
	for _, r := range change.Records {
		ids = append(ids, r.ID)
	}
	for _, observer := range e.saved {
		if len(ids) > 0 {
			observer(ids)
		}
	}
}

// Summaries gives the episodes with some ids, or for nil all, once the past is read. It runs no git, since no person has asked.
func (e *Episodes) Summaries(ctx context.Context, ids []string, each func(id string, episode *deck.Episode) error) error {
	var found []deck.Episode
	if ids == nil {
		err := e.catchUp(ctx, false)
		if err == nil {
			err = e.Store.Episodes(ctx, Filter{}, func(r *Record) { found = append(found, r.view()) })
		}
		if err != nil {
			return err
		}
	}
	defer e.work.Add(1)
	for _, id := range ids {
		if r, err := e.Store.Episode(ctx, id); err == nil {
			found = append(found, r.view())
		} else if deck.CodeOf(err) != deck.NotFound {
			return err
		}
	}
	for i := range found {
		if err := each(found[i].ID, &found[i]); err != nil {
			return err
		}
	}
	return nil
}
