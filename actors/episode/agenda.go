package episode

import (
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	// soon lets an agent finish writing its transcript.
	soon = 2 * time.Second
	// For attention after a query, a turn is read as soon as it ends, since a page may be showing it.
	attention = 10 * time.Minute
	// A session whose reading took over dear is not read again for restFactor times as long, unless it ends.
	dear       = 250 * time.Millisecond
	restFactor = 20
)

// agenda knows which sessions are to be read, and when.
type agenda struct {
	wake chan struct{}

	mu       sync.Mutex
	items    map[string]*item
	armed    time.Time // when Serve next looks
	asked    time.Time
	surveyed bool // Until then, the ledger's news is left for the survey to find.
	owed     bool // a query has left before its catching up was done
	count    int
}

type item struct {
	job
	due       time.Time // when it is read unasked, if ever
	restUntil time.Time
}

// job is a session to read.
type job struct {
	deck.Placement
	// news numbers the last change that was heard of, and is zero without one. stirred means that no stamp may show it.
	news    int
	stirred bool
	// whole has it read from its start, and anew names an episode whose edits are to be followed afresh.
	whole bool
	anew  string
}

func newAgenda() agenda { return agenda{wake: make(chan struct{}, 1), items: map[string]*item{}} }

// note records news of a session. The caller holds mu.
func (a *agenda) note(session string) *item {
	it := a.items[session]
	if it == nil {
		it = &item{job: job{Placement: deck.Placement{Session: session}}}
		a.items[session] = it
	}
	a.count++
	it.news = a.count
	return it
}

// plan sets when an item is due. The caller holds mu.
func (a *agenda) plan(it *item, due time.Time) {
	if it.due = due; a.armed.IsZero() || due.Before(a.armed) {
		a.armed = due
		deck.Signal(a.wake)
	}
}

// hasten makes an item due soon, unless it already is. The caller holds mu.
func (a *agenda) hasten(it *item) {
	if due := time.Now().Add(soon); it.due.IsZero() || due.Before(it.due) {
		a.plan(it, due)
	}
}

// Stir says that something has happened in a session. It does not block.
func (e *Episodes) Stir(p deck.Placement) {
	if p.State == "" || deck.IsStartup(p.Session) {
		return
	}
	a := &e.agenda
	a.mu.Lock()
	defer a.mu.Unlock()
	it := a.note(p.Session)
	it.Placement, it.stirred = p, true
	switch resting := p.State == deck.Idle || p.State == deck.Errored; {
	case p.Ended:
		it.restUntil = time.Time{}
		a.hasten(it)
	case resting && time.Since(a.asked) < attention:
		a.hasten(it)
	case it.due.IsZero():
		a.plan(it, time.Now().Add(deck.EpisodeGap))
	}
}

// StirTask says that a task has changed. It does not block.
func (e *Episodes) StirTask(task deck.Task, events []deck.TaskEvent) {
	sessions := []string{task.Session, task.ReviewSession}
	for _, event := range events {
		sessions = append(sessions, event.Session)
	}
	a := &e.agenda
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, session := range sessions {
		if session == "" {
			continue
		}
		it := a.note(session)
		if it.stirred = true; task.Step == deck.NoStep || task.Step == deck.StepMerge {
			a.hasten(it)
		}
	}
}

// Grown says that the ledger has read more of some sessions. It does not block.
func (e *Episodes) Grown(sessions []string) {
	a := &e.agenda
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, session := range sessions {
		if !a.surveyed && a.items[session] == nil {
			continue
		}
		if it := a.note(session); it.due.IsZero() {
			a.plan(it, time.Now().Add(time.Minute))
		}
	}
}

// jobs lists the sessions that are due and, for a query, all that have changed. They stay until they are done.
func (a *agenda) jobs(asked bool) (jobs []job) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	for _, it := range a.items {
		due := !it.due.IsZero() && !it.due.After(now)
		switch {
		case due && now.Before(it.restUntil):
			it.due = it.restUntil
		case due, asked && it.news != 0 && !now.Before(it.restUntil):
			jobs = append(jobs, it.job)
		}
	}
	return jobs
}

// done notes that a session has been read, and when its episode may close by itself.
func (a *agenda) done(read job, again time.Time, took time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	it := a.items[read.Session]
	if it == nil {
		it = &item{job: job{Placement: read.Placement}}
	}
	endedMeanwhile := it.Ended && it.news > read.news
	if it.restUntil = (time.Time{}); took > dear && !again.IsZero() && !endedMeanwhile {
		it.restUntil = time.Now().Add(restFactor * took)
	}
	switch {
	case it.news > read.news:
		if now := time.Now(); !it.due.After(now) {
			a.plan(it, now.Add(soon))
		}
	case again.IsZero():
		delete(a.items, read.Session)
	default:
		it.news, it.stirred, a.items[read.Session] = 0, false, it
		a.plan(it, again)
	}
}

// next says when Serve is to look again, at the latest by a limit.
func (a *agenda) next(limit time.Time) (due time.Time, owed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.armed = (time.Time{}); !a.surveyed {
		a.armed = limit
	}
	for _, it := range a.items {
		if !it.due.IsZero() && (a.armed.IsZero() || it.due.Before(a.armed)) {
			a.armed = it.due
		}
	}
	owed, a.owed = a.owed, false
	return a.armed, owed
}

// locked runs a step under the agenda's lock.
func (a *agenda) locked(step func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	step()
}
