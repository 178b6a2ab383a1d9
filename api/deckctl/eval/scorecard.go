package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type scorecardOptions struct {
	options
	scope ops.EpisodeScope
	by    []string
}

func newScorecard(env *cli.Env) *cobra.Command {
	o := &scorecardOptions{options: options{Env: env}}
	cmd := &cobra.Command{
		Use:   "scorecard",
		Short: "Compare quality, cost for each success and time",
		Long: `Compare closed episodes, the best first. Quality is the mean score, a success is
a score from 0.75, and time is the median. Each has its 95% interval.`,
		Example: `  deckctl eval scorecard --since 30d
  deckctl eval scorecard --by model,category --project .`,
	}
	cli.ChoicesFlag(cmd, &o.by, "by", []string{"agent", "model", "category", "machine"}, "the rows (default agent,model), any of")
	scopeFlags(cmd, &o.scope)
	return o.finish(cmd, o.run)
}

func (o *scorecardOptions) run(ctx context.Context, _ []string) error {
	if len(o.by) == 0 {
		o.by = []string{"agent", "model"}
	}
	o.by = slices.Compact(slices.Sorted(slices.Values(o.by)))
	card, err := cli.Call(ctx, o.Env, ops.GetScorecard, ops.ScorecardQuery{EpisodeScope: o.scope, By: strings.Join(o.by, ",")})
	switch {
	case err != nil:
		return cli.BadValue(err)
	case o.json:
		return o.Out.JSON(card)
	case len(card.Rows) == 0 && o.scope != ops.EpisodeScope{}:
		o.say("No closed episode matches. Try fewer filters, or see `deckctl eval ls`.")
	case len(card.Rows) == 0:
		o.say("Nothing to compare yet. An episode counts once its session ends or rests for 15 minutes, unless it is declined; `deckctl eval ls` lists them.")
	case len(card.Rows) == 1:
		o.printRows(card.Rows, nil)
	default:
		o.printRows(card.Rows, &card.Total)
	}
	return nil
}

func newRecommend(env *cli.Env) *cobra.Command {
	o := &scorecardOptions{options: options{Env: env}, by: []string{"agent", "model"}}
	cmd := &cobra.Command{
		Use:     "recommend",
		Short:   "Say which agent and model to use, or that the data is too thin",
		Example: `  deckctl eval recommend --category debugging --project .`,
	}
	scopeFlags(cmd, &o.scope)
	return o.finish(cmd, o.recommend)
}

func (o *scorecardOptions) recommend(ctx context.Context, _ []string) error {
	advice, err := cli.Call(ctx, o.Env, ops.Recommend, o.scope)
	switch {
	case err != nil:
		return cli.BadValue(err)
	case o.json:
		return o.Out.JSON(advice)
	case advice.Enough:
		o.item(screen.Styled{}, 0, screen.Bold.Of("Use "+cli.JoinSet(" for ", cli.JoinSet(" with ", advice.Agent, advice.Model), string(advice.Category))+"."))
	default:
		o.Out.Printf("%s\n", screen.Yellow.Of("No recommendation yet."))
	}
	o.item(screen.Styled{}, 0, screen.Plain.Of(advice.Reason))
	if len(advice.Rows) > 0 {
		o.Out.Printf("\n")
		o.printRows(advice.Rows, nil)
	}
	if !advice.Enough {
		o.hint("More work adds data, and so does `deckctl eval label` on episodes that have no score.")
	}
	return nil
}

// figure is a cell with what qualifies it. That stands below it in a terminal, where a row must fit 80 columns, and beside it in a pipe.
type figure struct {
	screen.Styled
	aside string
}

func estimate(e *deck.Estimate, format func(float64) string) figure {
	if e == nil {
		return figure{Styled: screen.Dim.Of(unknown)}
	}
	cell := figure{Styled: screen.Plain.Of(format(e.Value))}
	switch {
	case e.Low != nil && e.High != nil:
		cell.aside = format(*e.Low) + "–" + format(*e.High)
	case e.Low != nil:
		cell.aside = "≥" + format(*e.Low)
	case e.High != nil:
		cell.aside = "≤" + format(*e.High)
	default:
		cell.aside = "unbounded"
	}
	return cell
}

// name leads with the model, which is the longest part.
func (o *scorecardOptions) name(row *deck.ScoreRow) figure {
	var parts []string
	for _, part := range [][2]string{{"model", row.Model}, {"agent", row.Agent}, {"category", string(row.Category)}, {"machine", row.Machine}} {
		if slices.Contains(o.by, part[0]) {
			parts = append(parts, cmp.Or(part[1], "unknown "+part[0]))
		}
	}
	return figure{screen.Plain.Of(parts[0]), strings.Join(parts[1:], ", ")}
}

func (o *scorecardOptions) printRows(rows []deck.ScoreRow, total *deck.ScoreRow) {
	var lines [][]screen.Styled
	add := func(name figure, row *deck.ScoreRow) {
		quality := estimate(row.Quality, decimal)
		if row.Quality != nil {
			quality.Style = score(&row.Quality.Value).Style
		}
		var line, below []screen.Styled
		for _, cell := range []figure{
			name, {screen.Plain.Of(fmt.Sprint(row.Scored)), fmt.Sprint("of ", row.Episodes)}, quality,
			estimate(row.SuccessRate, percent), estimate(row.CostPerSuccess, screen.Dollars), estimate(row.Seconds, span),
		} {
			if !o.Out.Terminal() && cell.aside != "" {
				cell.Text += " (" + cell.aside + ")"
			}
			line, below = append(line, cell.Styled), append(below, screen.Dim.Of(cell.aside))
		}
		if lines = append(lines, line); o.Out.Terminal() {
			lines = append(lines, below)
		}
	}
	for _, row := range rows {
		add(o.name(&row), &row)
	}
	if total != nil {
		add(figure{Styled: screen.Bold.Of("Total")}, total)
	}
	header := o.name(&deck.ScoreRow{Model: "MODEL", Agent: "AGENT", Machine: "MACHINE", Category: "CATEGORY"}).Text
	o.Out.Table([]screen.Column{
		{Header: header, Min: 12}, {Header: "SCORED", Right: true}, {Header: "QUALITY", Right: true},
		{Header: "SUCCESS", Right: true, Drop: 1}, {Header: "COST/SUCCESS", Right: true}, {Header: "TIME", Right: true, Drop: 2},
	}, lines)
	o.hint("Below each figure is its 95% interval. A dash is unknown.")
}
