// Package scorecard compares agents and models by their episodes, and recommends one.
package scorecard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/episode/scorecard/estimate"
)

// Episodes is what a scorecard is made from.
type Episodes interface {
	CatchUp(ctx context.Context) error
	Marks(ctx context.Context, filter episode.Filter, each func(episode.Mark)) error
}

// Grouping says what the rows are kept apart by.
type Grouping struct{ Agent, Model, Category, Machine bool }

// ParseGrouping reads a list such as "agent,model", which is the default.
func ParseGrouping(text string) (by Grouping, err error) {
	fields := map[string]*bool{"agent": &by.Agent, "model": &by.Model, "category": &by.Category, "machine": &by.Machine}
	for name := range strings.SplitSeq(cmp.Or(text, "agent,model"), ",") {
		field := fields[strings.TrimSpace(name)]
		if field == nil {
			return by, deck.Errorf(deck.Invalid, "cannot group by %q; use agent, model, category or machine", deck.Line(name, deck.NameLimit))
		}
		*field = true
	}
	return by, nil
}

// Of sums up the closed episodes that a filter chooses.
func Of(ctx context.Context, episodes Episodes, filter episode.Filter, by Grouping) (deck.Scorecard, error) {
	var total tally
	groups := groups{}
	err := episodes.Marks(ctx, filter, func(mark episode.Mark) {
		total.add(&mark)
		groups.add(&mark, by)
	})
	return deck.Scorecard{Rows: groups.rows(), Total: total.row(group{})}, err
}

type group struct {
	agent, model, machine string
	category              deck.Category
}

type groups map[group]*tally

func (g groups) add(mark *episode.Mark, by Grouping) {
	var key group
	if by.Agent {
		key.agent = mark.Agent
	}
	if by.Model {
		key.model = mark.Model
	}
	if by.Category {
		key.category = mark.Category
	}
	if by.Machine {
		key.machine = mark.Machine
	}
	if g[key] == nil {
		g[key] = &tally{}
	}
	g[key].add(mark)
}

func (g groups) rows() []deck.ScoreRow {
	rows := make([]deck.ScoreRow, 0, len(g))
	for key, tally := range g {
		rows = append(rows, tally.row(key))
	}
	assured := func(row *deck.ScoreRow) float64 {
		if row.Quality == nil {
			return -1
		}
		return *row.Quality.Low
	}
	slices.SortFunc(rows, func(a, b deck.ScoreRow) int {
		return cmp.Or(cmp.Compare(assured(&b), assured(&a)), b.Episodes-a.Episodes,
			cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Category, b.Category), cmp.Compare(a.Machine, b.Machine))
	})
	return rows
}

type tally struct {
	episodes, successes int
	scores, wins, costs estimate.Sample
	// These two are of the episodes that have both a score and a price.
	scoredCosts, pricedWins estimate.Sample
	seconds                 []float64
}

func (t *tally) add(mark *episode.Mark) {
	t.episodes++
	if mark.Seconds > 0 {
		t.seconds = append(t.seconds, mark.Seconds)
	}
	if mark.CostUSD != nil {
		t.costs.Add(*mark.CostUSD)
	}
	if mark.Score == nil {
		return
	}
	won := 0
	if deck.BandOf(*mark.Score) == deck.SuccessBand {
		won = 1
	}
	t.successes += won
	t.scores.Add(*mark.Score)
	t.wins.Add(float64(won))
	if mark.CostUSD != nil {
		t.scoredCosts.Add(*mark.CostUSD)
		t.pricedWins.Add(float64(won))
	}
}

func (t *tally) row(key group) deck.ScoreRow {
	return deck.ScoreRow{
		Agent: key.agent, Model: key.model, Category: key.category, Machine: key.machine,
		Episodes: t.episodes, Scored: t.scores.N, Successes: t.successes,
		Quality: t.scores.Mean(0, 1), SuccessRate: t.wins.Mean(0, 1),
		CostPerSuccess: estimate.Ratio(t.scoredCosts.Cost(), t.pricedWins.Mean(0, 1)), CostPerEpisode: t.costs.Cost(),
		Seconds: estimate.Median(t.seconds),
	}
}
