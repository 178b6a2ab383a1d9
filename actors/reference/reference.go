// Package reference measures deckd's scores against a stronger model's, which it keeps apart from them.
package reference

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/judge/grade"
)

const (
	parkAfter = 2
	// callTimeout leaves room for a strong model at its highest effort.
	callTimeout = 10 * time.Minute
)

// Store keeps verdicts, one for each judge, sample and episode.
type Store interface {
	// ReferenceVerdicts returns those of one episode, or with "" of all.
	ReferenceVerdicts(ctx context.Context, episode string) ([]deck.ReferenceVerdict, error)
	PutReferenceVerdict(ctx context.Context, verdict deck.ReferenceVerdict) error
}

// Episodes is read, and never written.
type Episodes interface {
	CatchUp(ctx context.Context) error
	Scope(scope episode.Scope) (episode.Filter, error)
	List(ctx context.Context, filter episode.Filter) ([]deck.Episode, error)
	Export(ctx context.Context, filter episode.Filter) ([]deck.EpisodeDetail, error)
	Story(ctx context.Context, name string) (deck.Story, error)
}

// Options wire the reference judge to the rest of deckd.
type Options struct {
	Store    Store
	Episodes Episodes
	Prices   deck.Pricer
	// Allows reports whether the settings let a project's text go to a judge.
	Allows func(project string) bool
	// Open returns an agent's model, and calls nothing.
	Open func(deck.Casting) (grade.Model, error)
	// Prompt builds what the model judge would be sent.
	Prompt func(*deck.Story) grade.Prompt
	// Changed hears of each stored verdict.
	Changed func()
}

// Reference is safe for concurrent use. It does nothing unasked.
type Reference struct {
	Options
	calling *semaphore.Weighted
}

// New starts nothing.
func New(options Options) *Reference { return &Reference{options, semaphore.NewWeighted(1)} }

func withDefaults(cast deck.Casting) deck.Casting {
	return deck.Casting{Agent: cmp.Or(cast.Agent, "codex"), Model: cast.Model, Effort: cmp.Or(cast.Effort, "high")}
}

func (r *Reference) open(cast deck.Casting) (grade.Model, error) {
	if cast = withDefaults(cast); cast.Agent != "codex" && cast.Agent != "claude" {
		return nil, deck.Errorf(deck.Invalid, "a reference judge runs through codex or claude, not %q", deck.Line(cast.Agent, deck.NameLimit))
	}
	if name := cast.Model + cast.Effort; name != deck.Line(name, 2*deck.NameLimit) {
		return nil, deck.Errorf(deck.Invalid, "%q cannot be the name of a model or an effort", deck.Line(name, deck.NameLimit))
	}
	return r.Open(cast)
}

func itemDigest(cast deck.Casting, judge, sample, id string, prompt *grade.Prompt) string {
	return deck.Digest(withDefaults(cast).Agent, judge, sample, id, prompt.System, prompt.Text)
}

// stands reports whether a verdict is on the episode as it is now.
func stands(verdict *deck.ReferenceVerdict, e *deck.Episode) bool {
	return verdict.Judgment != nil && verdict.Judgment.Turns == e.Turns && verdict.Judgment.Category == e.Category
}

// Ask sends one item of a plan, unless it has a verdict. A call that fails is a verdict without a judgment; one that ctx ends leaves nothing.
func (r *Reference) Ask(ctx context.Context, cast deck.Casting, sample, id, digest string) (verdict deck.ReferenceVerdict, err error) {
	model, err := r.open(cast)
	if err == nil {
		err = r.calling.Acquire(ctx, 1) // So that two runs of one list pay once.
	}
	if err != nil {
		return verdict, err
	}
	defer r.calling.Release(1)
	story, err := r.Episodes.Story(ctx, id)
	if err != nil {
		return verdict, err
	}
	if !r.Allows(story.Project) {
		return verdict, notAllowed(story.Project)
	}
	prompt := r.Prompt(&story)
	if digest != itemDigest(cast, model.Name(), sample, story.ID, &prompt) {
		return verdict, deck.Errorf(deck.Conflict, "episode %s or the judge has changed since the list was made, so it was not sent", story.ID)
	}
	verdict, err = r.stored(ctx, deck.ReferenceVerdict{Episode: story.ID, Judge: model.Name(), Sample: sample})
	if err != nil || stands(&verdict, &story.Episode) {
		return verdict, err
	}
	judgment, failure := grade.Ask(ctx, model, prompt, callTimeout, r.Prices)
	switch verdict.Judgment = nil; {
	case failure == nil:
		verdict.Judgment, verdict.Error, verdict.Failures, verdict.Parked = &judgment, "", 0, false
	case ctx.Err() != nil:
		return verdict, ctx.Err()
	default:
		if verdict.Error = deck.Line(failure.Error(), 2*deck.SummaryLimit); errors.Is(failure, grade.ErrDown) {
			return verdict, nil
		}
		verdict.Failures++
		verdict.Parked = verdict.Failures >= parkAfter
	}
	defer r.Changed()
	return verdict, r.Store.PutReferenceVerdict(context.WithoutCancel(ctx), verdict) // It has been paid for.
}

// stored returns the verdict with the same judge, sample and episode, or else the blank one.
func (r *Reference) stored(ctx context.Context, blank deck.ReferenceVerdict) (deck.ReferenceVerdict, error) {
	verdicts, err := r.Store.ReferenceVerdicts(ctx, blank.Episode)
	for _, verdict := range verdicts {
		if verdict.Judge == blank.Judge && verdict.Sample == blank.Sample {
			return verdict, err
		}
	}
	return blank, err
}
