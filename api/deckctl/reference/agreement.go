package reference

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

var scorers = map[deck.Scorer]string{
	deck.ByJudge: "the model judge", deck.ByEvidence: "the evidence", deck.ByReference: "the reference", deck.ByLabel: "your labels",
}

// NewAgreement makes `eval agreement`.
func NewAgreement(env *cli.Env) *cobra.Command {
	var query ops.AgreementQuery
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "agreement",
		Short: "Say how well the scores agree with the reference judge and with you",
		Long: `Compare the model judge and the evidence with each reference judge, sample by
sample, and all three with your own labels, where up is 1 and down is 0.

MAE is the mean distance between two scores. A bias above 0 means that the
first is the more generous. Brackets hold 95% intervals.`,
		Example: `  deckctl eval agreement --sample uniform --top 10`,
		Args:    cli.Args(),
	}
	cli.TextFlag(cmd, &query.Judge, "judge", "only the reference judge `MODEL[@EFFORT]`")
	cli.TextFlag(cmd, &query.Sample, "sample", "only the sample with this `NAME`")
	cli.TextFlag(cmd, &query.Since, "since", "episodes from this `DAY`: YYYY-MM-DD, today, or 7d")
	cmd.Flags().IntVar(&query.Top, "top", 5, "list the `N` largest disagreements")
	cli.JSONFlag(cmd, &asJSON)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if query.Top < 1 {
			return cli.Usagef("--top is 1 or more")
		}
		report, err := cli.Call(cmd.Context(), env, ops.GetAgreement, query)
		switch {
		case err != nil:
			return cli.BadValue(err)
		case asJSON:
			return env.Out.JSON(report)
		}
		printAgreement(env.Out, &report)
		if len(report.References) == 0 && query.Judge+query.Sample+query.Since != "" {
			env.Note("No reference verdict fits these flags.")
		} else if len(report.References) == 0 {
			env.Note("No reference verdicts yet; `deckctl eval reference` draws a sample.")
		}
		if len(report.Labels) == 0 {
			env.Note("No label to compare with; `deckctl eval label ID up` gives one.")
		}
		return nil
	}
	return cmd
}

func printAgreement(out *screen.Printer, report *deck.Agreement) {
	for _, group := range report.References {
		about := deck.Count(group.Verdicts, "verdict")
		if group.Parked > 0 {
			about += fmt.Sprintf(", %d parked", group.Parked)
		}
		if group.Stale > 0 {
			about += fmt.Sprintf(", %d left out since their episode has changed", group.Stale)
		}
		out.Printf("%s  sample %s: %s\n\n", screen.Bold.Of(screen.Line(group.Judge)), screen.Line(group.Sample), about)
		for i := range group.Comparisons {
			printComparison(out, &group.Comparisons[i])
		}
	}
	if len(report.Labels) > 0 {
		out.Printf("%s\n\n", screen.Bold.Of("Your labels"))
	}
	for i := range report.Labels {
		printComparison(out, &report.Labels[i])
	}
}

func printComparison(out *screen.Printer, c *deck.Comparison) {
	heading := cli.JoinSet(" ", "T"+scorers[c.Of][1:], screen.Line(c.Judge), "against", scorers[c.Against])
	out.Printf("%s, on %s\n", screen.Cyan.Of(heading), deck.Count(c.N, "episode"))
	out.Field("MAE", screen.Plain.Of(interval("%.2f", c.MAE)))
	out.Field("Bias", screen.Plain.Of(interval("%+.2f", c.Bias)))
	out.Field("Same band", screen.Plain.Of(fmt.Sprintf("%d of %d", c.SameBand, c.N)))
	of, against := strings.ToUpper(string(c.Of)), strings.ToUpper(string(c.Against))
	columns, rows := []screen.Column{{Header: of + ` \ ` + against}}, [][]screen.Styled{}
	for i, band := range deck.SuccessBand.Values() {
		row := []screen.Styled{screen.Plain.Of(string(band))}
		for _, count := range c.Bands[i] {
			row = append(row, screen.Plain.Of(strconv.Itoa(count)))
		}
		columns, rows = append(columns, screen.Column{Header: string(band), Right: true}), append(rows, row)
	}
	out.Table(columns, rows)
	if rows = nil; len(c.Largest) > 0 {
		for _, d := range c.Largest {
			rows = append(rows, []screen.Styled{
				screen.Plain.Of(d.Episode), screen.Plain.Of(decimal(d.Score)), screen.Plain.Of(decimal(d.Against)), screen.Plain.Of(cli.JoinSet(" · ", deck.Line(d.Title, 60), d.Summary)),
			})
		}
		out.Printf("\n")
		out.Table([]screen.Column{{Header: "EPISODE"}, {Header: of, Right: true}, {Header: against, Right: true}, {Header: "LARGEST DISAGREEMENTS", Min: 21}}, rows)
	}
	out.Printf("\n")
}

func interval(format string, e deck.Estimate) string {
	return fmt.Sprintf(format+" ["+format+", "+format+"]", e.Value, *e.Low, *e.High)
}

func decimal(score float64) string { return strconv.FormatFloat(score, 'f', 2, 64) }
