package access

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type auditOptions struct {
	*cli.Env
	last uint
	json bool
}

// NewAudit makes `audit`.
func NewAudit(env *cli.Env) *cobra.Command {
	o := auditOptions{Env: env}
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Show who did what",
		Long:    "Show the newest actions, oldest first, with who did each and how it came out.",
		Example: `  deckctl audit -n 5000 --json | jq '.[] | select(.outcome != "ok")'`,
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().UintVarP(&o.last, "last", "n", 200, "print the newest `N` actions")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *auditOptions) run(ctx context.Context) error {
	entries, err := cli.Newest(o.last, func(oldest deck.AuditEntry, limit int) ([]deck.AuditEntry, error) {
		return cli.Call(ctx, o.Env, ops.ListAudit, ops.AuditPage{Before: oldest.ID, Limit: limit})
	})
	if done, err := cli.Listed(o.Env, o.json, entries, err, "No actions yet."); done {
		return err
	}
	rows := make([][]screen.Styled, len(entries))
	for i, e := range entries {
		outcome := screen.Red.Of(e.Outcome)
		if e.Outcome == "ok" {
			outcome.Style = screen.Green
		}
		rows[i] = []screen.Styled{
			screen.Dim.Of(e.At.Local().Format(time.DateTime)), {Text: e.Who}, {Text: e.Action}, {Text: e.Target}, outcome, {Text: screen.RevealLine(e.Detail)},
		}
	}
	o.Out.Table([]screen.Column{
		{Header: "TIME", Drop: 1}, {Header: "WHO", Min: 10}, {Header: "ACTION"},
		{Header: "TARGET", Min: 11, Drop: 2}, {Header: "OUTCOME", Min: 8}, {Header: "DETAIL", Min: 10, Drop: 3},
	}, rows)
	return nil
}
