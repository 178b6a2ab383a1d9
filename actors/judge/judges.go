// Package judge has a model judge episodes, within a rate and a daily allowance.
package judge

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/health"
	"deckd/actors/judge/grade"
)

// Episodes is what a judge needs of them.
type Episodes interface {
	List(ctx context.Context, filter episode.Filter) ([]deck.Episode, error)
	Story(ctx context.Context, id string) (deck.Story, error)
	Judged(ctx context.Context, id string, judgment deck.Judgment) error
	Park(ctx context.Context, id, why string, until time.Time) error
}

// Store keeps the tally across restarts.
type Store interface {
	JudgeTally(ctx context.Context) (Tally, error)
	SetJudgeTally(ctx context.Context, tally Tally) error
}

// Options wire a judge.
type Options struct {
	deck.JudgeSettings
	// Asked is the model. Without one, Unfit says why.
	Asked grade.Model
	Unfit error
	// Via is the host of its endpoint, or its program.
	Via string

	Episodes Episodes
	Store    Store
	Prices   deck.Pricer
	System   *actor.ActorSystem
	Problems *health.Problems
	Log      *slog.Logger
}

// Judges is the home of the judge's actor, and outlives its restarts.
type Judges struct {
	Options
	jobs sync.WaitGroup

	// These belong to the one job that runs.
	recent   []time.Time     // the starts of the last minute's calls
	shunned  map[string]bool // episodes on which the judge was down, in case they are the cause
	suspects map[string]bool // those that were shunned when it last answered
	streak   int             // failures in a row

	mu          sync.Mutex
	life        context.Context
	pid         *actor.PID
	waiting     []*request
	busy, due   bool
	timer       *time.Timer
	tally       Tally
	pausedUntil time.Time
	lastError   string
	restarts    int
}

// Open loads the tally, and calls no model.
func Open(ctx context.Context, options Options) (*Judges, error) {
	tally, err := options.Store.JudgeTally(ctx)
	return &Judges{Options: options, tally: tally, shunned: map[string]bool{}}, err
}

// list returns the episodes of a kind that the judge may take unasked, the latest first.
func (j *Judges) list(ctx context.Context, only episode.Only) ([]deck.Episode, error) {
	if j.Backlog == 0 {
		return nil, nil
	}
	episodes, err := j.Episodes.List(ctx, episode.Filter{Only: only, Since: time.Now().Add(-j.Backlog)})
	return slices.DeleteFunc(episodes, func(e deck.Episode) bool { return !j.Allows(e.Project) }), err
}

// Status says how the judge stands. j is nil if none is set up.
func (j *Judges) Status(ctx context.Context) (deck.JudgeStatus, error) {
	if j == nil {
		return deck.JudgeStatus{}, nil
	}
	backlog, err := j.list(ctx, episode.Backlog)
	if err != nil {
		return deck.JudgeStatus{}, err
	}
	parked, err := j.Episodes.List(ctx, episode.Filter{Only: episode.Parked})
	tally := j.today()
	j.mu.Lock()
	defer j.mu.Unlock()
	status := deck.JudgeStatus{
		Configured: true, Judge: j.name(), Via: j.Via, Backlog: len(backlog), Parked: len(parked),
		CallsToday: tally.Calls, LastError: j.lastError, JudgedAt: tally.JudgedAt,
	}
	if tally.Priced > 0 {
		status.CostTodayUSD = new(tally.Cost.USD())
	}
	if held := j.held(tally); held != nil {
		status.Holding = held.Error()
	} else if time.Now().Before(j.pausedUntil) {
		status.Holding = "it is failing, and tries again at " + j.pausedUntil.Format(time.TimeOnly)
	}
	return status, err
}

func (j *Judges) name() string {
	if j.Asked == nil {
		return j.Via
	}
	return j.Asked.Name()
}

// Actors is for the supervision tree.
func (j *Judges) Actors() []deck.Node {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.pid == nil {
		return nil
	}
	return []deck.Node{{Name: j.name(), Kind: "actor", State: "running", Restarts: j.restarts, LastError: j.lastError}}
}
