package reference_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/judge/grade"
	"deckd/actors/judge/grade/gradetest"
	"deckd/actors/reference"
)

// rig stands in for the episodes, the store and the model.
type rig struct {
	*reference.Reference
	t        *testing.T
	episodes []deck.EpisodeDetail
	verdicts map[[3]string]deck.ReferenceVerdict
	answer   func(ctx context.Context, prompt string) (string, error)
	calls    int
}

func newRig(t *testing.T, episodes int) *rig {
	r := &rig{t: t, verdicts: map[[3]string]deck.ReferenceVerdict{}}
	r.answer = func(_ context.Context, prompt string) (string, error) { return gradetest.Verdict(prompt, "yes"), nil }
	r.Reference = reference.New(reference.Options{
		Store: r, Episodes: r, Allows: func(project string) bool { return project != "/secret" }, Changed: func() {},
		Open:   func(cast deck.Casting) (grade.Model, error) { return model{r, cast}, nil },
		Prompt: func(story *deck.Story) grade.Prompt { return grade.Build(story, gradetest.Budget) },
	})
	for range episodes {
		r.add("/src/shop", 0.9)
	}
	return r
}

func (r *rig) add(project string, evidence float64) *deck.EpisodeDetail {
	id := fmt.Sprint("e", len(r.episodes))
	r.episodes = append(r.episodes, deck.EpisodeDetail{
		Episode:   deck.Episode{ID: id, Project: project, Category: deck.Coding, EvidenceScore: &evidence, Turns: 1, Boundary: deck.AtIdleGap, EndedAt: time.Now().Add(-time.Hour)},
		Exchanges: []deck.Exchange{{N: 1, Prompt: "Work on " + id + "."}},
	})
	return &r.episodes[len(r.episodes)-1]
}

func judged(e *deck.EpisodeDetail, score float64, at time.Time) {
	e.JudgeScore, e.Judgments = &score, []deck.Judgment{{Score: score, At: at}}
}

func (*rig) CatchUp(context.Context) error               { return nil }
func (*rig) Scope(episode.Scope) (episode.Filter, error) { return episode.Filter{}, nil }

func (r *rig) Export(context.Context, episode.Filter) ([]deck.EpisodeDetail, error) {
	return slices.Clone(r.episodes), nil
}

func (r *rig) List(context.Context, episode.Filter) (all []deck.Episode, _ error) {
	for _, e := range r.episodes {
		all = append(all, e.Episode)
	}
	return all, nil
}

func (r *rig) find(id string) *deck.EpisodeDetail {
	return &r.episodes[slices.IndexFunc(r.episodes, func(e deck.EpisodeDetail) bool { return e.ID == id })]
}

func (r *rig) Story(_ context.Context, id string) (deck.Story, error) {
	return deck.Story{Episode: r.find(id).Episode, Exchanges: r.find(id).Exchanges}, nil
}

func (r *rig) ReferenceVerdicts(_ context.Context, id string) ([]deck.ReferenceVerdict, error) {
	return slices.DeleteFunc(slices.Collect(maps.Values(r.verdicts)), func(v deck.ReferenceVerdict) bool { return id != "" && v.Episode != id }), nil
}

func (r *rig) PutReferenceVerdict(_ context.Context, v deck.ReferenceVerdict) error {
	r.verdicts[[3]string{v.Episode, v.Judge, v.Sample}] = v
	return nil
}

type model struct {
	rig  *rig
	cast deck.Casting
}

func (m model) Name() string { return m.cast.Model + "@" + m.cast.Effort }

func (m model) Ask(ctx context.Context, prompt grade.Prompt) (grade.Reply, error) {
	m.rig.calls++
	text, err := m.rig.answer(ctx, prompt.System+"\n"+prompt.Text)
	return grade.Reply{Text: text}, err
}

func (r *rig) plan(q reference.Query) deck.ReferencePlan {
	r.t.Helper()
	plan, err := r.Plan(r.t.Context(), q)
	if err != nil {
		r.t.Fatal(err)
	}
	return plan
}

func (r *rig) run(q reference.Query) deck.ReferencePlan {
	r.t.Helper()
	plan := r.plan(q)
	for _, item := range plan.Items {
		if _, err := r.Ask(r.t.Context(), deck.Casting{Model: q.Model}, plan.Sample, item.Episode, item.Digest); err != nil {
			r.t.Fatal(err)
		}
	}
	return plan
}

func (r *rig) refused(q reference.Query, words string) {
	r.t.Helper()
	if _, err := r.Plan(r.t.Context(), q); err == nil || !strings.Contains(err.Error(), words) {
		r.t.Errorf("%+v gave %v, want %q", q, err, words)
	}
}

func ids(plan deck.ReferencePlan) (ids []string) {
	for _, item := range plan.Items {
		ids = append(ids, item.Episode)
	}
	return ids
}

func TestRunsGoOnThroughOneEvenOrder(t *testing.T) {
	r := newRig(t, 200)
	whole := ids(r.plan(reference.Query{Limit: 60}))
	slices.Reverse(r.episodes)
	if drawn := slices.Concat(ids(r.run(reference.Query{})), ids(r.run(reference.Query{Limit: 50}))); !slices.Equal(drawn, whole) || r.calls != 60 {
		t.Fatalf("%d calls drew %v, want %v", r.calls, drawn, whole)
	}
	if newer := len(slices.DeleteFunc(slices.Clone(whole), func(id string) bool { return len(id) < 4 })); newer < 20 || newer > 40 {
		t.Errorf("%d of 60 are from the newer half", newer)
	}
	if other := r.plan(reference.Query{Model: "other"}); !slices.Equal(ids(other), whole[:10]) {
		t.Errorf("another judge gets %v", ids(other))
	}
	r.find(whole[0]).Turns, r.find(whole[1]).Turns, r.find(whole[1]).Exchanges = 2, 2, nil
	if next := r.plan(reference.Query{}); next.Items[0].Episode != whole[0] || next.Judged != 58 || next.Unreadable != 1 {
		t.Errorf("after two episodes have grown: %+v", next)
	}
}

func TestAPinnedListSendsThoseTextsOrNothing(t *testing.T) {
	r := newRig(t, 3)
	dry := r.plan(reference.Query{})
	pinned := reference.Query{Until: dry.Until.Format(time.RFC3339Nano), Expect: dry.Digest}
	r.add("/src/shop", 0.9).EndedAt = dry.Until.Add(time.Second - deck.EpisodeGap)
	judged(&r.episodes[0], 1, dry.Until.Add(time.Second))
	r.plan(pinned)
	other := pinned
	other.Model = "other"
	r.refused(other, "no longer matches")

	ask := func(item deck.ReferenceItem) error {
		_, err := r.Ask(t.Context(), deck.Casting{}, dry.Sample, item.Episode, item.Digest)
		return err
	}
	r.find(dry.Items[0].Episode).Exchanges[0].Prompt = "Something private."
	r.refused(pinned, "no longer matches")
	if err := ask(dry.Items[0]); deck.CodeOf(err) != deck.Conflict || r.calls != 0 {
		t.Errorf("a changed episode gave %v after %d calls", err, r.calls)
	}
	if err := errors.Join(ask(dry.Items[1]), ask(dry.Items[1])); err != nil || r.calls != 1 {
		t.Errorf("asking twice gave %v after %d calls", err, r.calls)
	}
}

func TestThePoolHoldsOnlyWhatIsAllowedAndScored(t *testing.T) {
	r := newRig(t, 0)
	r.add("/src/shop", 0.9)
	r.add("/client/shop", 0.9)
	r.add("/src/blog", 0.2)
	r.add("/secret", 0.9)
	r.add("/src/blog", 0.9).Boundary = deck.StillOpen
	r.add("/src/blog", 0.9).Declined = "trivial"
	r.add("/src/blog", 0.9).EvidenceScore = nil
	want := func(q reference.Query, sample, episodes string) {
		t.Helper()
		if plan := r.plan(q); plan.Sample != sample || strings.Join(slices.Sorted(slices.Values(ids(plan))), " ") != episodes {
			t.Errorf("%+v draws %v as %q", q, ids(plan), plan.Sample)
		}
	}
	want(reference.Query{}, "uniform,local=evidence", "e0 e1 e2")
	want(reference.Query{Projects: "/src/shop,blog"}, "uniform,local=evidence,project=/src/blog,project=/src/shop", "e0 e2")
	for list, words := range map[string]string{"shop": "give the path", "secret": "judge.projects", ",": "no episode", "/src": "no episode"} {
		r.refused(reference.Query{Projects: list}, words)
	}
	judged(&r.episodes[0], 0.1, time.Time{})
	judged(&r.episodes[2], 1, time.Time{})
	want(reference.Query{}, "uniform", "e0 e2")
	want(reference.Query{LocalBand: deck.FailBand}, "band=fail", "e0")
	want(reference.Query{LocalBand: deck.FailBand, Local: deck.ByEvidence}, "band=fail,local=evidence", "e2")
}

func TestOnlyAnEpisodesOwnFailuresParkIt(t *testing.T) {
	r := newRig(t, 1)
	works, plan := r.answer, r.plan(reference.Query{})
	ctx, leave := context.WithCancel(t.Context())
	r.answer = func(context.Context, string) (string, error) { leave(); return "", errors.New("killed") }
	if _, err := r.Ask(ctx, deck.Casting{}, plan.Sample, "e0", plan.Items[0].Digest); !errors.Is(err, context.Canceled) {
		t.Errorf("leaving gave %v", err)
	}
	r.answer = func(context.Context, string) (string, error) { return "", grade.Down("no login") }
	if r.run(reference.Query{}); len(r.verdicts) > 0 {
		t.Errorf("recorded %v", r.verdicts)
	}
	r.answer, r.calls = func(context.Context, string) (string, error) { return "Looks fine.", nil }, 0
	r.run(reference.Query{})
	r.run(reference.Query{})
	if third := r.run(reference.Query{}); r.calls != 2 || third.Parked != 1 {
		t.Errorf("after %d calls: %+v", r.calls, third)
	}
	r.answer = works
	r.run(reference.Query{RetryParked: true})
	if last := r.plan(reference.Query{}); last.Judged != 1 || last.Parked != 0 {
		t.Errorf("after a retry: %+v", last)
	}
}

func TestAgreement(t *testing.T) {
	r := newRig(t, 0)
	for _, evidence := range []float64{1, 0.6, 0.2, 0.8, 0} {
		r.add("/src/shop", evidence)
	}
	r.answer = func(_ context.Context, prompt string) (string, error) { // 0 for e3, and 1 for the rest
		return gradetest.Verdict(prompt, map[bool]string{true: "no", false: "yes"}[strings.Contains(prompt, "Work on e3.")]), nil
	}
	r.run(reference.Query{Model: "big"})
	r.run(reference.Query{Model: "big", LocalBand: deck.FailBand})
	judged(&r.episodes[0], 0.5, time.Time{})
	r.episodes[2].Label, r.episodes[3].Label, r.episodes[4].Turns = deck.ThumbsDown, deck.ThumbsDown, 2

	report, err := r.Agreement(t.Context(), reference.AgreementQuery{Judge: "big", Top: 2})
	if err != nil || len(report.References) != 2 || report.References[1].Verdicts != 4 || report.References[1].Stale != 1 {
		t.Fatalf("%+v, %v", report, err)
	}
	var got []string
	for _, c := range slices.Concat(report.References[1].Comparisons, report.Labels) {
		var largest []string
		for _, d := range c.Largest {
			largest = append(largest, d.Episode)
		}
		got = append(got, fmt.Sprintf("%s%s/%s %d %.2f %.2f %d %v %v", c.Of, c.Judge, c.Against, c.N, c.MAE.Value, math.Round(100*c.Bias.Value)/100, c.SameBand, c.Bands, largest))
	}
	if want := []string{
		"judge/reference 1 0.50 -0.50 0 [[0 0 0] [1 0 0] [0 0 0]] [e0]",
		"evidence/reference 4 0.50 -0.10 1 [[1 0 1] [1 0 0] [1 0 0]] [e2 e3]",
		"evidence/label 2 0.50 0.50 1 [[0 0 1] [0 0 0] [0 0 1]] [e3 e2]",
		"referencebig@high/label 2 0.50 0.50 1 [[0 0 1] [0 0 0] [0 0 1]] [e2]",
	}; !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	for q, groups := range map[reference.AgreementQuery]int{{Judge: "bi"}: 0, {Judge: "big@high", Sample: "band=fail,local=evidence"}: 1} {
		if report, _ := r.Agreement(t.Context(), q); len(report.References) != groups {
			t.Errorf("%+v gives %+v", q, report.References)
		}
	}
}
