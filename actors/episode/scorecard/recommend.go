package scorecard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/episode/scorecard/estimate"
)

const (
	// minScored is how many scored episodes make a candidate, and how many with a price make its cost count.
	minScored = 10
	// tolerance is the quality that a lower cost may buy.
	tolerance = 0.05
	// recent keeps models that have been retired out of a recommendation.
	recent = 90 * 24 * time.Hour
	// unknownModel is the ledger's name for a response that has none.
	unknownModel = "unknown"
)

// Recommend chooses an agent and a model among some agents, or with nil among all.
func Recommend(ctx context.Context, episodes Episodes, filter episode.Filter, among []string) (deck.Recommendation, error) {
	category := filter.Category
	if filter.Category = ""; filter.Since.IsZero() {
		filter.Since = time.Now().Add(-recent)
	}
	all, alike, by := groups{}, groups{}, Grouping{Agent: true, Model: true}
	err := episodes.Marks(ctx, filter, func(mark episode.Mark) {
		if mark.Model == "" || mark.Model == unknownModel || mark.Model == deck.MixedModels || among != nil && !slices.Contains(among, mark.Agent) {
			return
		}
		if all.add(&mark, by); mark.Category == category {
			alike.add(&mark, by)
		}
	})
	if rows := alike.rows(); len(candidates(rows)) > 1 {
		advice := choose(rows, string(category)+" episodes")
		advice.Category = category
		return advice, err
	}
	advice := choose(all.rows(), "episodes")
	if category != "" && len(candidates(advice.Rows)) > 1 {
		advice.Reason = fmt.Sprintf("There are too few %s episodes, so this rests on all categories. %s", category, advice.Reason)
	}
	return advice, err
}

func candidates(rows []deck.ScoreRow) []deck.ScoreRow {
	return slices.DeleteFunc(slices.Clone(rows), func(row deck.ScoreRow) bool { return row.Scored < minScored })
}

// choose takes rows with the best first.
func choose(rows []deck.ScoreRow, episodes string) deck.Recommendation {
	field := candidates(rows)
	if len(field) < 2 {
		return deck.Recommendation{Rows: rows, Reason: tooThin(rows, field)}
	}
	leader := &field[0]
	pick := cheapestPeer(field)
	var level []string
	for i := range field {
		if other := &field[i]; other != pick && !beats(pick, other) {
			level = append(level, name(other))
		}
	}
	if len(level) == len(field)-1 {
		return deck.Recommendation{Rows: field, Reason: fmt.Sprintf(
			"The candidates cannot be told apart yet: %s leads (%s), but chance could explain how it differs from %s.", name(pick), figures(pick, episodes), strings.Join(level, ", "))}
	}
	why := "ranks first"
	if pick != leader {
		why = fmt.Sprintf("costs least for each success of those whose quality is about that of %s (%.2f) or better", name(leader), leader.Quality.Value)
	}
	reason := fmt.Sprintf("%s %s: %s.", name(pick), why, figures(pick, episodes))
	if len(level) > 0 {
		reason += " It cannot be told apart from " + strings.Join(level, ", ") + "."
	}
	return deck.Recommendation{Enough: true, Agent: pick.Agent, Model: pick.Model, Reason: reason, Rows: field}
}

// cheapestPeer stays with the leader where that has no known cost, since unknown is neither cheap nor dear.
func cheapestPeer(field []deck.ScoreRow) *deck.ScoreRow {
	pick := &field[0]
	for i := range field {
		row := &field[i]
		if price(pick) == nil || price(row) == nil || row.Quality.Value < field[0].Quality.Value-tolerance {
			continue
		}
		if saved := price(pick).Value - price(row).Value; saved > 0 || saved == 0 && row.Quality.Value > pick.Quality.Value {
			pick = row
		}
	}
	return pick
}

func price(row *deck.ScoreRow) *deck.Estimate {
	if row.CostPerSuccess == nil || row.CostPerSuccess.N < minScored {
		return nil
	}
	return row.CostPerSuccess
}

func beats(a, b *deck.ScoreRow) bool {
	return estimate.Above(a.Quality, b.Quality) || estimate.Above(price(b), price(a))
}

func tooThin(rows, field []deck.ScoreRow) string {
	has := "there are none"
	if len(field) == 1 {
		has = "only " + name(&field[0]) + " has that many"
	} else if len(rows) > 0 {
		most := slices.MaxFunc(rows, func(a, b deck.ScoreRow) int { return a.Scored - b.Scored })
		has = fmt.Sprintf("the most so far is %d", most.Scored)
	}
	return fmt.Sprintf("The data is too thin to recommend: it takes two pairs of an agent and a model with %d scored episodes each, and %s.", minScored, has)
}

func name(row *deck.ScoreRow) string { return row.Agent + ":" + row.Model }

func figures(row *deck.ScoreRow, episodes string) string {
	text := fmt.Sprintf("quality %.2f, from %.2f to %.2f, in %d %s", row.Quality.Value, *row.Quality.Low, *row.Quality.High, row.Scored, episodes)
	if cost := price(row); cost != nil {
		text += ", at " + dollars(cost.Value) + " for each success"
	}
	return text
}

func dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", usd)
}
