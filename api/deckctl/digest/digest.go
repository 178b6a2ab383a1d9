// Package digest holds the command that tells what happened while a person was away.
package digest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tasks"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	since string
	json  bool
}

// New makes `digest`.
func New(env *cli.Env) *cobra.Command {
	o := options{Env: env}
	cmd := &cobra.Command{
		Use:   "digest",
		Short: "Tell what finished, failed and waited while you were away, and what it cost",
		Long: `Tell what finished, failed and waited while you were away, and what it cost.

It starts where the last digest that you read in a terminal ended, or else a day ago.`,
		Example: "  deckctl digest\n  deckctl digest --since 8h",
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cli.TextFlag(cmd, &o.since, "since", "an `age` such as 8h or 3d, a day, or an RFC 3339 time")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) run(ctx context.Context) error {
	home, err := o.Paths()
	if err != nil {
		return err
	}
	since := o.since
	if mark, err := os.Stat(home.DigestMark()); err == nil && since == "" && mark.ModTime().Before(o.Now()) {
		since = mark.ModTime().Format(time.RFC3339Nano)
	}
	digest, err := cli.Call(ctx, o.Env, ops.Digest, ops.DigestQuery{Since: since})
	if err != nil {
		return cli.BadValue(err)
	}
	if o.json {
		return o.Out.JSON(digest)
	}
	if o.print(digest); o.since != "" || !o.Out.Terminal() {
		return nil
	}
	if err := os.WriteFile(home.DigestMark(), nil, 0o600); err != nil {
		return err
	}
	return os.Chtimes(home.DigestMark(), digest.Until, digest.Until)
}

var styles = map[deck.Outcome]screen.Style{
	deck.OutcomeWaiting: screen.Yellow, deck.OutcomeFailed: screen.Red, deck.OutcomeFinished: screen.Green, deck.OutcomeWorking: screen.Cyan, deck.OutcomeRan: screen.Dim,
}

func (o *options) print(digest deck.AwayDigest) {
	const moment = "Mon 2 Jan 15:04"
	since := digest.Since.Local().Format(moment)
	if len(digest.Sessions)+len(digest.Tasks) == 0 {
		o.Out.Printf("Nothing has happened since %s. `--since 7d` looks further back.\n", since)
		return
	}
	o.Out.Printf("%s %s.\n", screen.Bold.Of("Since "+since+":"), cmp.Or(count(digest.Tally), "no turn has ended"))
	if digest.Cost.Responses > 0 {
		o.Out.Printf("%s %s\n", screen.Bold.Of("Cost since "+digest.CostSince.Local().Format("15:04")+":"), cli.Cost(digest.Cost))
	}
	if len(digest.Tasks) > 0 {
		o.Out.Printf("\n")
		tasks.PrintTable(o.Env, digest.Tasks)
	}
	if len(digest.Sessions) == 0 {
		return
	}
	var ids []string
	for _, row := range digest.Sessions {
		ids = append(ids, row.Session)
	}
	short := cli.Prefixes(ids)
	var rows [][]screen.Styled
	for _, row := range digest.Sessions {
		var turns, waited string
		if turns = fmt.Sprint(row.Finished + row.Failed); row.Failed > 0 {
			turns += fmt.Sprintf(" (%d failed)", row.Failed)
		}
		if row.Waits > 0 {
			waited = span(row.Tally)
		}
		rows = append(rows, []screen.Styled{
			screen.Dim.Of(short[row.Session]), styles[row.Outcome].Of(string(row.Outcome)), {Text: row.Project}, {Text: row.Title},
			{Text: turns}, {Text: waited}, cli.Cost(row.Cost), {Text: row.Summary},
		})
	}
	o.Out.Printf("\n")
	o.Out.Table([]screen.Column{
		{Header: "ID"}, {Header: "OUTCOME"}, {Header: "PROJECT", Min: 8}, {Header: "TITLE", Min: 12},
		{Header: "TURNS"}, {Header: "WAITED"}, {Header: "COST"}, {Header: "LATEST", Min: 16},
	}, rows)
	o.NoteUnpriced(digest.Cost.Unpriced)
}

func span(tally deck.Tally) string {
	return screen.Span(time.Duration(tally.WaitedMillis) * time.Millisecond)
}

func count(tally deck.Tally) string {
	var finished, failed, waits string
	if tally.Finished > 0 {
		finished = deck.Count(tally.Finished, "turn") + " finished"
	}
	if tally.Failed > 0 {
		failed = deck.Count(tally.Failed, "turn") + " failed"
	}
	if tally.Waits > 0 {
		waits = "agents waited " + span(tally) + " for you"
	}
	return cli.JoinSet(", ", finished, failed, waits)
}
