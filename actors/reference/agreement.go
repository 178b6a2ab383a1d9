package reference

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/episode/scorecard/estimate"
)

const defaultTop = 5

// AgreementQuery chooses verdicts and labels. ops.AgreementQuery converts to it.
type AgreementQuery struct {
	Judge  string
	Sample string
	Since  string
	Top    int
}

func (q *AgreementQuery) chooses(verdict *deck.ReferenceVerdict) bool {
	return (q.Sample == "" || q.Sample == verdict.Sample) && (q.Judge == "" || q.Judge == verdict.Judge || strings.HasPrefix(verdict.Judge, q.Judge+"@"))
}

// scored is an episode, with a reference judge's verdict if one is compared.
type scored struct {
	*deck.Episode
	reference *deck.Judgment
}

func (s scored) by(scorer deck.Scorer) *float64 {
	switch {
	case scorer == deck.ByJudge:
		return s.JudgeScore
	case scorer == deck.ByEvidence:
		return s.EvidenceScore
	case scorer == deck.ByReference:
		return &s.reference.Score
	case s.Label == deck.ThumbsUp:
		return new(1.0)
	case s.Label == deck.ThumbsDown:
		return new(0.0)
	}
	return nil
}

// Agreement compares the scores that episodes have now with the reference judges' and with their labels.
func (r *Reference) Agreement(ctx context.Context, q AgreementQuery) (report deck.Agreement, err error) {
	if q.Top = cmp.Or(q.Top, defaultTop); q.Top > maxListed {
		return report, deck.Errorf(deck.Invalid, "top is at most %d", maxListed)
	}
	verdicts, err := r.Store.ReferenceVerdicts(ctx, "")
	if err != nil {
		return report, err
	}
	verdicts = slices.DeleteFunc(verdicts, func(v deck.ReferenceVerdict) bool { return !q.chooses(&v) })
	episodes, err := r.compared(ctx, q.Since, len(verdicts) > 0)
	byID, all := map[string]*deck.Episode{}, []scored{}
	for i := range episodes {
		byID[episodes[i].ID], all = &episodes[i], append(all, scored{Episode: &episodes[i]})
	}
	report = deck.Agreement{References: []deck.ReferenceGroup{}, Labels: compareLocal(all, deck.ByLabel, q.Top)}
	for _, ofJudge := range split(verdicts, func(v deck.ReferenceVerdict) string { return v.Judge }) {
		once := map[string]scored{} // An episode may be in several samples.
		for _, ofSample := range split(ofJudge, func(v deck.ReferenceVerdict) string { return v.Sample }) {
			group, standing := join(ofSample, byID)
			for _, s := range standing {
				once[s.ID] = s
			}
			if group.Comparisons = compareLocal(standing, deck.ByReference, q.Top); group.Verdicts+group.Parked+group.Stale > 0 {
				report.References = append(report.References, group)
			}
		}
		if labels := compare(slices.Collect(maps.Values(once)), deck.ByReference, deck.ByLabel, q.Top); labels.N > 0 {
			labels.Judge = ofJudge[0].Judge
			report.Labels = append(report.Labels, labels)
		}
	}
	return report, err
}

func (r *Reference) compared(ctx context.Context, since string, anyVerdict bool) ([]deck.Episode, error) {
	filter, err := r.Episodes.Scope(episode.Scope{Since: since})
	if err == nil {
		err = r.Episodes.CatchUp(ctx)
	}
	if err != nil {
		return nil, err
	}
	if !anyVerdict {
		filter.Only = episode.Labelled
	}
	return r.Episodes.List(ctx, filter)
}

// split groups verdicts, in the order of their keys.
func split(verdicts []deck.ReferenceVerdict, key func(deck.ReferenceVerdict) string) (parts [][]deck.ReferenceVerdict) {
	byKey := map[string][]deck.ReferenceVerdict{}
	for _, verdict := range verdicts {
		byKey[key(verdict)] = append(byKey[key(verdict)], verdict)
	}
	for _, name := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, byKey[name])
	}
	return parts
}

func join(verdicts []deck.ReferenceVerdict, byID map[string]*deck.Episode) (group deck.ReferenceGroup, standing []scored) {
	group.Judge, group.Sample = verdicts[0].Judge, verdicts[0].Sample
	for _, verdict := range verdicts {
		switch e := byID[verdict.Episode]; {
		case e == nil:
		case stands(&verdict, e):
			group.Verdicts, standing = group.Verdicts+1, append(standing, scored{e, verdict.Judgment})
		case verdict.Judgment != nil:
			group.Stale++
		case verdict.Parked:
			group.Parked++
		}
	}
	return group, standing
}

func compareLocal(episodes []scored, against deck.Scorer, top int) []deck.Comparison {
	both := []deck.Comparison{compare(episodes, deck.ByJudge, against, top), compare(episodes, deck.ByEvidence, against, top)}
	return slices.DeleteFunc(both, func(c deck.Comparison) bool { return c.N == 0 })
}

func compare(episodes []scored, of, against deck.Scorer, top int) deck.Comparison {
	c := deck.Comparison{Of: of, Against: against, Bands: [][]int{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, Largest: []deck.Disagreement{}}
	band := func(score float64) int { return slices.Index(deck.SuccessBand.Values(), deck.BandOf(score)) }
	var distances, differences estimate.Sample
	for _, e := range episodes {
		own, other := e.by(of), e.by(against)
		if own == nil || other == nil {
			continue
		}
		distances.Add(math.Abs(*own - *other))
		differences.Add(*own - *other)
		if c.Bands[band(*own)][band(*other)]++; band(*own) == band(*other) {
			c.SameBand++
		}
		if math.Abs(*own-*other) >= 0.005 { // Less would show as the same score twice.
			c.Largest = append(c.Largest, deck.Disagreement{Episode: e.ID, Title: e.Title, Score: *own, Against: *other, Summary: cmp.Or(e.reference, &deck.Judgment{}).Summary})
		}
	}
	if c.N = distances.N; c.N > 0 {
		c.MAE, c.Bias = *distances.Mean(0, 1), *differences.Mean(-1, 1)
	}
	slices.SortFunc(c.Largest, func(a, b deck.Disagreement) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Score-b.Against), math.Abs(a.Score-a.Against)), strings.Compare(a.Episode, b.Episode))
	})
	c.Largest = c.Largest[:min(top, len(c.Largest))]
	return c
}
