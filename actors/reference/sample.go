package reference

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
)

type member struct {
	*deck.Episode
	score float64
	order string
}

// pool is all that a sample can hold, in the order in which it is drawn.
type pool struct {
	sample  string
	local   deck.Scorer
	members []member
}

// draw reads the pool as it stood at the filter's end, so that what closes or is judged later does not change a list.
func (r *Reference) draw(ctx context.Context, q *Query, filter episode.Filter) (p pool, err error) {
	if err := r.Episodes.CatchUp(ctx); err != nil {
		return p, err
	}
	all, err := r.Episodes.Export(ctx, filter)
	if err != nil {
		return p, err
	}
	projects, err := r.allowed(q.Projects, all)
	if err != nil {
		return p, err
	}
	all = slices.DeleteFunc(all, func(e deck.EpisodeDetail) bool {
		return e.Declined != "" || !closedBy(&e.Episode, filter.Until) || !r.Allows(e.Project) || q.Projects != "" && !slices.Contains(projects, e.Project)
	})
	judged := func(e deck.EpisodeDetail) bool {
		return e.JudgeScore != nil && len(e.Judgments) > 0 && !e.Judgments[0].At.After(filter.Until)
	}
	if p.local = cmp.Or(q.Local, deck.ByEvidence); q.Local == "" && slices.ContainsFunc(all, judged) {
		p.local = deck.ByJudge
	}
	p.sample = sampleName(q, p.local, projects)
	for i := range all {
		e, score := &all[i], all[i].EvidenceScore
		if p.local == deck.ByJudge {
			if score = e.JudgeScore; !judged(*e) {
				continue
			}
		}
		if score != nil && (q.LocalBand == "" || deck.BandOf(*score) == q.LocalBand) {
			p.members = append(p.members, member{&e.Episode, *score, deck.Digest(p.sample, e.ID)})
		}
	}
	slices.SortFunc(p.members, func(a, b member) int { return strings.Compare(a.order, b.order) })
	return p, nil
}

func closedBy(e *deck.Episode, until time.Time) bool {
	return e.Boundary != deck.StillOpen && (e.Boundary != deck.AtIdleGap || !e.EndedAt.Add(deck.EpisodeGap).After(until))
}

// allowed turns an allow-list into paths. A name that two projects share is refused, since one of them may be private.
func (r *Reference) allowed(list string, episodes []deck.EpisodeDetail) (paths []string, err error) {
	if list == "" {
		return nil, nil
	}
	known := map[string]bool{}
	for i := range episodes {
		known[episodes[i].Project] = true
	}
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		fits := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(path string) bool { return path == "" || path != name && filepath.Base(path) != name })
		switch {
		case len(fits) == 0:
			return nil, deck.Errorf(deck.NotFound, "no episode of this time and category is in a project %q", deck.Line(name, deck.PathLimit))
		case len(fits) > 1:
			return nil, deck.Errorf(deck.Conflict, "%q is the name of %s; give the path", name, strings.Join(fits, " and "))
		case !r.Allows(fits[0]):
			return nil, notAllowed(fits[0])
		}
		paths = append(paths, fits[0])
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

func notAllowed(project string) error {
	return deck.Errorf(deck.Forbidden, "%s is not in judge.projects, so nothing of it is sent", project)
}

// sampleName keeps apart the verdicts that speak of different populations.
func sampleName(q *Query, local deck.Scorer, projects []string) string {
	name := "uniform"
	if q.LocalBand != "" {
		name = "band=" + string(q.LocalBand)
	}
	if local == deck.ByEvidence {
		name += ",local=evidence"
	}
	if q.Category != "" {
		name += ",category=" + string(q.Category)
	}
	for _, path := range projects {
		name += ",project=" + path
	}
	return name
}
