package scorecard_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/episode/scorecard"
)

type marks []episode.Mark

func (marks) CatchUp(context.Context) error { return nil }

func (m marks) Marks(_ context.Context, _ episode.Filter, each func(episode.Mark)) error {
	for _, mark := range m {
		each(mark)
	}
	return nil
}

const unknown = -1

// runs makes n like episodes of AGENT:MODEL.
func runs(n int, who string, category deck.Category, score, cost float64) marks {
	mark := episode.Mark{Category: category, Seconds: 60}
	if mark.Agent, mark.Model, _ = strings.Cut(who, ":"); score != unknown {
		mark.Score = &score
	}
	if cost != unknown {
		mark.CostUSD = &cost
	}
	return slices.Repeat(marks{mark}, n)
}

func coding(n int, who string, score, cost float64) marks {
	return runs(n, who, deck.Coding, score, cost)
}

func TestRowsKeepUnknownApartFromZero(t *testing.T) {
	card, _ := scorecard.Of(t.Context(), slices.Concat(
		coding(30, "claude:busy", 0.9, 2), coding(10, "claude:busy", 0.1, 2), coding(5, "claude:busy", unknown, 11), coding(5, "claude:busy", 0.9, unknown),
		coding(3, "claude:rare", 0.9, 2), coding(1, "claude:rare", 0.1, 2),
		coding(2, "codex:failing", 0.2, 1), coding(9, "codex:unseen", unknown, unknown),
	), episode.Filter{}, scorecard.Grouping{Model: true})
	if len(card.Rows) != 4 || card.Total.Episodes != 65 || card.Total.Scored != 51 || card.Total.Successes != 38 {
		t.Fatalf("the scorecard is %+v", card)
	}
	busy, rare, failing, unseen := card.Rows[0], card.Rows[1], card.Rows[2], card.Rows[3]
	if busy.Model != "busy" || busy.Agent != "" || busy.CostPerEpisode.Value != 3 || busy.CostPerEpisode.N != 45 || busy.Seconds.Value != 60 {
		t.Errorf("the first row is %+v", busy)
	}
	for _, row := range []deck.ScoreRow{busy, rare} {
		if math.Abs(row.CostPerSuccess.Value-8.0/3) > 1e-9 {
			t.Errorf("a success of %s costs %v", row.Model, row.CostPerSuccess.Value)
		}
	}
	if rare.CostPerSuccess.High != nil || rare.Seconds.Low != nil || failing.CostPerSuccess != nil || failing.SuccessRate.Value != 0 ||
		unseen.Quality != nil || unseen.SuccessRate != nil || unseen.CostPerEpisode != nil {
		t.Errorf("figures without data: %+v", card.Rows[1:])
	}
}

func TestRecommend(t *testing.T) {
	good, poor := coding(40, "claude:good", 0.9, 4), coding(40, "codex:poor", 0.4, 0.1)
	for name, c := range map[string]struct {
		marks       marks
		category    deck.Category
		model, says string
	}{
		"nothing":              {nil, "", "", "too thin"},
		"one candidate":        {slices.Concat(good, coding(9, "codex:new", 1, 1)), "", "", "only claude:good has"},
		"quality before cost":  {slices.Concat(good, poor), "", "good", "$4.00 for each success"},
		"a cheaper peer":       {slices.Concat(good, coding(40, "codex:cheap", 0.87, 1)), "", "cheap", "costs least"},
		"unpriced is not free": {slices.Concat(good, poor, coding(40, "codex:local", 0.89, unknown)), "", "good", "cannot be told apart from codex:local"},
		"nor is it dear":       {slices.Concat(good, poor, coding(90, "codex:local", 0.93, unknown)), "", "local", "ranks first"},
		"alike":                {slices.Concat(good, coding(40, "codex:twin", 0.89, 3.9)), "", "", "cannot be told apart"},
		"no mixed or unknown":  {slices.Concat(good, poor, coding(99, "codex:mixed", 1, 0.1), coding(99, "codex:", 1, 0.1), coding(99, "codex:unknown", 1, 0.1)), "", "good", ""},
		"from all categories":  {slices.Concat(good, poor), deck.Debugging, "good", "too few debugging episodes"},
		"from its category": {
			slices.Concat(good, poor, runs(15, "claude:good", deck.Debugging, 0.3, 4), runs(15, "codex:poor", deck.Debugging, 0.9, 1)),
			deck.Debugging, "poor", "15 debugging episodes",
		},
	} {
		got, _ := scorecard.Recommend(t.Context(), c.marks, episode.Filter{Category: c.category}, nil)
		if got.Model != c.model || got.Enough != (c.model != "") || !strings.Contains(got.Reason, c.says) || (got.Category != "") != (name == "from its category") {
			t.Errorf("%s: %q for %q: %s", name, got.Model, got.Category, got.Reason)
		}
	}
}

func TestEqualsAreSeldomToldApart(t *testing.T) {
	r, told := rand.New(rand.NewPCG(3, 3)), 0
	for range 400 {
		var equals marks
		for i := range 60 {
			equals = append(equals, coding(1, []string{"claude:a", "codex:b"}[i%2], []float64{0.1, 0.9, 1}[r.IntN(3)], math.Exp(r.NormFloat64()))...)
		}
		if got, _ := scorecard.Recommend(t.Context(), equals, episode.Filter{}, nil); got.Enough {
			told++
		}
	}
	if t.Logf("%d of 400", told); told > 20 {
		t.Errorf("one of two equals was recommended %d times in 400", told)
	}
}

type stillReading struct{ marks }

func (stillReading) CatchUp(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAdviceFollowsTheTextAndWhatIsInstalled(t *testing.T) {
	history := stillReading{slices.Concat(
		coding(20, "claude:a", 0.9, 1), coding(20, "codex:b", 0.3, 1), coding(50, "opencode:c", 1, 0.1),
		runs(20, "claude:a", deck.Debugging, 0.3, 1), runs(20, "codex:b", deck.Debugging, 0.9, 1),
	)}
	synctest.Test(t, func(t *testing.T) {
		for text, agent := range map[string]string{"Fix the parser": "codex", "Add a bug tracker": "claude", "Prefixes": "claude"} {
			got, err := scorecard.Advise(t.Context(), history, text, []string{"claude", "codex"})
			if err != nil || got.Agent != agent || !strings.Contains(got.Reason, "not read all") {
				t.Errorf("%s: %s, %v", text, got.Reason, err)
			}
		}
		if got, _ := scorecard.Advise(t.Context(), history, "Fix it", nil); got.Enough {
			t.Errorf("with no agent installed: %s", got.Reason)
		}
	})
}
