package reference

import (
	"cmp"
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
)

const (
	defaultLimit  = 10
	maxListed     = 1000
	bytesPerToken = 4
)

// Query chooses a judge and a sample. ops.ReferenceQuery converts to it.
type Query struct {
	Agent       string
	Model       string
	Effort      string
	Category    deck.Category
	Local       deck.Scorer
	LocalBand   deck.Band
	Projects    string
	Since       string
	Until       string
	Expect      string
	Limit       int
	RetryParked bool
}

func (q *Query) filter(episodes Episodes) (episode.Filter, error) {
	filter, err := episodes.Scope(episode.Scope{Category: q.Category, Since: cmp.Or(q.Since, "30d")})
	filter.Until = time.Now().UTC().Truncate(time.Millisecond)
	switch {
	case err != nil:
	case q.Limit > maxListed:
		err = deck.Errorf(deck.Invalid, "limit is at most %d", maxListed)
	case q.Local != "" && q.Local != deck.ByJudge && q.Local != deck.ByEvidence:
		err = deck.Errorf(deck.Invalid, "local is judge or evidence")
	case q.LocalBand != "" && !slices.Contains(q.LocalBand.Values(), q.LocalBand):
		err = deck.Errorf(deck.Invalid, "the band is success, partial or fail")
	case q.Until != "":
		if filter.Until, err = time.Parse(time.RFC3339, q.Until); err != nil {
			err = deck.Errorf(deck.Invalid, "until is a time such as 2027-01-31T18:00:00Z, as a dry run prints it")
		}
	}
	return filter, err
}

// Plan lists the next episodes of a sample. It sends nothing.
func (r *Reference) Plan(ctx context.Context, q Query) (plan deck.ReferencePlan, err error) {
	cast := withDefaults(deck.Casting{Agent: q.Agent, Model: q.Model, Effort: q.Effort})
	filter, err := q.filter(r.Episodes)
	if err != nil {
		return plan, err
	}
	model, err := r.open(cast)
	if err != nil {
		return plan, err
	}
	pool, err := r.draw(ctx, &q, filter)
	if err != nil {
		return plan, err
	}
	plan = deck.ReferencePlan{
		Judge: model.Name(), Agent: cast.Agent, Sample: pool.sample, Local: pool.local, Pool: len(pool.members),
		Since: filter.Since.Local().Format(time.DateOnly), Until: filter.Until, Items: []deck.ReferenceItem{},
	}
	waiting, err := r.unjudged(ctx, &plan, pool.members, q.RetryParked)
	if err != nil {
		return plan, err
	}
	var digests []string
	for _, next := range waiting {
		if len(plan.Items) == cmp.Or(q.Limit, defaultLimit) {
			break
		}
		story, err := r.Episodes.Story(ctx, next.ID)
		if err != nil {
			return plan, err
		}
		if len(story.Exchanges) == 0 {
			plan.Unreadable++
			continue
		}
		prompt := r.Prompt(&story)
		digests = append(digests, itemDigest(cast, plan.Judge, plan.Sample, next.ID, &prompt))
		plan.Items = append(plan.Items, deck.ReferenceItem{
			Episode: next.ID, Title: next.Title, Project: next.Project, Category: next.Category, LocalScore: next.score, Digest: digests[len(digests)-1],
			Bytes: prompt.Size(), Tokens: prompt.Size() / bytesPerToken, Redactions: prompt.Redactions, Condensed: prompt.Condensed,
		})
	}
	if plan.Digest = deck.Digest(digests...); q.Expect != "" && q.Expect != plan.Digest {
		return plan, deck.Errorf(deck.Conflict, "the list no longer matches that of the dry run, so nothing was sent; make a new dry run")
	}
	return plan, nil
}

// unjudged leaves out, and counts, the members that are done or parked.
func (r *Reference) unjudged(ctx context.Context, plan *deck.ReferencePlan, members []member, retryParked bool) (waiting []member, err error) {
	verdicts, err := r.Store.ReferenceVerdicts(ctx, "")
	known := map[string]deck.ReferenceVerdict{}
	for _, verdict := range verdicts {
		if verdict.Judge == plan.Judge && verdict.Sample == plan.Sample {
			known[verdict.Episode] = verdict
		}
	}
	for _, m := range members {
		switch verdict := known[m.ID]; {
		case stands(&verdict, m.Episode):
			plan.Judged++
		case verdict.Parked && !retryParked:
			plan.Parked++
		default:
			waiting = append(waiting, m)
		}
	}
	return waiting, err
}
