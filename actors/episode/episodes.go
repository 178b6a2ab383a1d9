// Package episode cuts sessions into episodes, and keeps each with its evidence and verdicts.
//
// A session is read from its end, as far as the start of its last stored episode. What is read merges with what is
// stored, so that a verdict never loses its episode and a record that has shrunk takes nothing away.
package episode

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
	"deckd/actors/health"
	"deckd/actors/ledger"
)

// Ledger is what it needs of the ledger.
type Ledger interface {
	CatchUp(ctx context.Context) error
	CatchUpOn(ctx context.Context, sessions []deck.Placement) error
	Editions(ctx context.Context) (map[string]ledger.Edition, error)
	Dossier(ctx context.Context, session string, from time.Time) (ledger.Dossier, error)
}

// Options wire episodes to the rest of deckd.
type Options struct {
	Store    Store
	Ledger   Ledger
	Readers  map[string]deck.Rereader // by agent
	Agents   []string
	Machine  string
	Problems *health.Problems
	Live     func(session string) (deck.SessionDetail, bool)
	// Titled returns the id of the session that has a title.
	Titled func(ctx context.Context, title string) (string, error)

	History evidence.History
	// ProjectOf turns a folder into its project's path.
	ProjectOf func(dir string) string
	// RepoStamp changes with a project's commits. It is empty for one that is no repository.
	RepoStamp func(project string) string

	// Bulk is called before a long reading, and what it returns afterwards.
	Bulk func() (done func())
	// Changed is called after changes, at most a few times a second.
	Changed func()
}

// Episodes is safe for concurrent use, and its service is Serve.
// Only CatchUp, Reweigh and Reclassify read anything new: a query that is to be current calls CatchUp first.
type Episodes struct {
	Options
	agenda    agenda
	observers []func()
	saved     []func(episodes []string)
	work      atomic.Int64
	announced atomic.Bool

	// reading is held for a round of reading or following. It guards repos.
	reading chan struct{}
	repos   map[string]repo // those with episodes that are not settled
	// writing is held from loading an episode to saving it.
	writing sync.Mutex
}

// New returns Episodes that have read nothing yet.
func New(options Options) *Episodes {
	return &Episodes{Options: options, agenda: newAgenda(), reading: make(chan struct{}, 1), repos: map[string]repo{}}
}

// Observe adds an observer, which hears that episodes have closed. It must not block, and comes before the services start.
func (e *Episodes) Observe(observer func()) { e.observers = append(e.observers, observer) }

// Work is a count that stands still only while nothing is read.
func (e *Episodes) Work() int64 { return e.work.Load() }

// save stores a change, and tells of it. The caller holds writing.
func (e *Episodes) save(ctx context.Context, change Change) error {
	const coalesce = 250 * time.Millisecond
	if err := e.Store.SaveEpisodes(ctx, change); err != nil {
		return err
	}
	if e.tellOfSave(change); len(change.Records) > 0 && !e.announced.Swap(true) {
		time.AfterFunc(coalesce, func() {
			e.announced.Store(false)
			e.Changed()
		})
	}
	return nil
}

func (e *Episodes) tellObservers() {
	for _, observer := range e.observers {
		observer()
	}
}

// exclusively runs a round once no other does.
func (e *Episodes) exclusively(ctx context.Context, round func() error) error {
	select {
	case e.reading <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-e.reading }()
	return round()
}
