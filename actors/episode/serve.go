package episode

import (
	"context"
	"maps"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

// surveyAfter is how long after its start deckd reads history unasked.
const surveyAfter = 10 * time.Minute

// Serve reads the sessions that have ended or gone quiet. It sleeps while none is due.
func (e *Episodes) Serve(ctx context.Context) error {
	surveyAt := time.Now().Add(surveyAfter)
	for {
		var err error
		switch due, owed := e.agenda.next(surveyAt); {
		case owed:
			err = e.catchUp(ctx, true)
		case due.IsZero() || time.Now().Before(due):
			sleep(ctx, due, e.agenda.wake)
		case due.Equal(surveyAt):
			err = e.catchUp(ctx, false)
		default:
			err = e.readDue(ctx)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // deckd is stopping, which is the error's cause.
		} else if err != nil {
			return err
		}
	}
}

// sleep lasts a little past a time, if there is one, so that sessions which are due together are read together.
func sleep(ctx context.Context, until time.Time, wake <-chan struct{}) {
	const gather = 500 * time.Millisecond
	var alarm <-chan time.Time
	if !until.IsZero() {
		alarm = time.After(time.Until(until) + gather)
	}
	select {
	case <-ctx.Done():
	case <-wake:
	case <-alarm:
	}
}

func (e *Episodes) readDue(ctx context.Context) error {
	var sessions []deck.Placement
	for _, job := range e.agenda.jobs(false) {
		if job.Seat != (deck.Seat{}) {
			sessions = append(sessions, job.Placement)
		}
	}
	if err := e.Ledger.CatchUpOn(ctx, sessions); err != nil {
		return err
	}
	return e.exclusively(ctx, func() error {
		_, err := e.read(ctx, e.agenda.jobs(false))
		return err
	})
}

// CatchUp returns once all that the agents have written is cut, weighed and stored. If ctx ends first, the work goes on.
func (e *Episodes) CatchUp(ctx context.Context) error {
	a := &e.agenda
	a.locked(func() { a.asked = time.Now() })
	err := e.catchUp(ctx, true)
	if err != nil && ctx.Err() != nil {
		a.locked(func() { a.owed = true })
		deck.Signal(a.wake)
	}
	return err
}

// catchUp runs git only if asked, since a repository's config can make that run any command.
func (e *Episodes) catchUp(ctx context.Context, asked bool) error {
	if err := e.Ledger.CatchUp(ctx); err != nil {
		return err
	}
	return e.exclusively(ctx, func() error {
		err := e.survey(ctx)
		if err == nil {
			_, err = e.read(ctx, e.agenda.jobs(true))
		}
		if err == nil && asked {
			err = e.follow(ctx)
		}
		return err
	})
}

// survey finds what has changed since the last run. From then on, news comes by itself.
func (e *Episodes) survey(ctx context.Context) (err error) {
	a, again := &e.agenda, false
	if a.locked(func() { again, a.surveyed = a.surveyed, true }); again {
		return nil
	}
	defer a.locked(func() { a.surveyed = err == nil })
	stamps, bookmarks, err := e.stamps(ctx)
	if err != nil {
		return err
	}
	projects, err := e.Store.FollowedProjects(ctx)
	for _, project := range projects {
		e.repos[project] = repo{}
	}
	a.locked(func() {
		for session, stamp := range stamps {
			if b := bookmarks[session]; b.Stamp != stamp || b.Version != evidence.Version || b.Open || stamp.EndedAt == StillLive {
				it := a.note(session)
				it.stirred = it.stirred || stamp.EndedAt == StillLive
			}
		}
	})
	return err
}

// stamps lists all sessions as they stand, and as they stood when they were last read.
func (e *Episodes) stamps(ctx context.Context) (map[string]Stamp, map[string]Bookmark, error) {
	stamps, err := e.Store.SessionStamps(ctx)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(stamps, func(session string, _ Stamp) bool { return deck.IsStartup(session) })
	editions, err := e.Ledger.Editions(ctx)
	if err != nil {
		return nil, nil, err
	}
	for session, edition := range editions {
		stamp := stamps[session]
		stamp.Edition = edition
		stamps[session] = stamp
	}
	bookmarks, err := e.Store.EpisodeBookmarks(ctx)
	return stamps, bookmarks, err
}

// Reclassify reads every session again from its start. It counts the episodes that it could read, and those whose category has changed.
func (e *Episodes) Reclassify(ctx context.Context) (episodes, changed int, err error) {
	if err := e.CatchUp(ctx); err != nil {
		return 0, 0, err
	}
	err = e.exclusively(ctx, func() error {
		stamps, _, err := e.stamps(ctx)
		if err != nil {
			return err
		}
		var jobs []job
		for session := range stamps {
			jobs = append(jobs, job{Placement: deck.Placement{Session: session}, whole: true})
		}
		counts, err := e.read(ctx, jobs)
		if episodes, changed = counts.read, counts.reclassified; err != nil {
			return err
		}
		return e.follow(ctx)
	})
	return episodes, changed, err
}

// Reweigh reads an episode's evidence anew, and follows its edits now.
func (e *Episodes) Reweigh(ctx context.Context, name string) (deck.Episode, error) {
	r, err := e.find(ctx, name)
	if err != nil {
		return deck.Episode{}, err
	}
	err = e.exclusively(ctx, func() error {
		again := job{Placement: deck.Placement{Session: r.Session}, whole: true}
		if !r.Sparse && e.RepoStamp(r.Project) != "" {
			again.anew = r.ID
		}
		if _, err := e.read(ctx, []job{again}); err != nil {
			return err
		}
		if _, followed := e.repos[r.Project]; followed && r.Following != Settled {
			e.repos[r.Project] = repo{}
		}
		return e.follow(ctx)
	})
	if err == nil {
		r, err = e.find(ctx, r.ID)
	}
	return r.view(), err
}
