// Package usage holds the command that sums tokens and cost.
package usage

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	query     ops.UsageQuery
	json, csv bool
}

// New makes `usage`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env, query: ops.UsageQuery{By: deck.ByDay}}
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Sum the tokens and cost of all agents",
		Long: `Sum tokens and cost from the agents' own transcripts, for all time unless you say otherwise.
It waits for a scan in progress, so a total is never partial.

DAY is YYYY-MM-DD, today, yesterday, or 7d for the last seven days.`,
		Example: `  deckctl usage --since 7d
  deckctl usage --by model --project .
  deckctl usage --by month --split project --csv > usage.csv`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cli.ChoiceFlag(cmd, &o.query.By, "by", o.query.By.Values(), "what the rows are")
	cli.ChoiceFlag(cmd, &o.query.Split, "split", o.query.By.Values(), "divide each row again")
	cli.TextFlag(cmd, &o.query.Since, "since", "the first `DAY`")
	cli.TextFlag(cmd, &o.query.Until, "until", "the last `DAY`")
	cli.TextFlag(cmd, &o.query.TZ, "tz", "the `ZONE` in which days start, such as Asia/Seoul (default yours)")
	cli.AgentFlag(cmd, &o.query.Agent)
	cli.ProjectFlag(cmd, &o.query.Project)
	cli.TextFlag(cmd, &o.query.Session, "session", "only this `SESSION`")
	cmd.Flags().BoolVar(&o.csv, "csv", false, "print CSV, without the total")
	cli.JSONFlag(cmd, &o.json)
	cmd.MarkFlagsMutuallyExclusive("csv", "json")
	return cmd
}

func (o *options) run(ctx context.Context) error {
	if o.query.TZ == "" {
		o.query.TZ = LocalZone()
	}
	report, err := cli.Call(ctx, o.Env, ops.Usage, o.query)
	switch {
	case err != nil:
		return cli.BadValue(err)
	case o.json:
		return o.Out.JSON(report)
	case o.csv:
		err = o.Out.CSV(o.records(report))
	case len(report.Rows) == 0:
		o.Note("%s", o.nothingFound())
	default:
		o.printTable(report)
	}
	o.NoteUnpriced(report.Unpriced)
	if report.Unreadable > 0 {
		o.Note("Usage may be missing: %d of the agents' files or folders could not be read. See `deckctl doctor`.", report.Unreadable)
	}
	return err
}

func (o *options) nothingFound() string {
	switch q := o.query; {
	case q.Project != "":
		return fmt.Sprintf("No usage matches in %s. `deckctl usage --by project` lists the projects.", q.Project)
	case q.Since+q.Until+q.Agent+q.Session != "":
		return "No usage matches."
	}
	return "No usage yet. deckd counts what Claude Code, Codex and opencode record on this machine."
}
