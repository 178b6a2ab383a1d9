// Package budget has the commands that cap what agents spend.
package budget

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json bool
}

// New makes `budget`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	list := func(cmd *cobra.Command, _ []string) error { return o.list(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "budget",
		Short: "Cap what a session, a project or a day may cost",
		Long:  "List the budgets. Each warns once, and at its cap stops the agents that it covers until it is raised, removed or starts afresh.",
		Example: `  deckctl budget set 50 --day
  deckctl budget set 5 --each-session
  deckctl budget set 200 --project . --per week
  deckctl budget rm day`,
		Args: cli.NoSuchCommand,
		RunE: list,
	}
	cmd.AddCommand(&cobra.Command{Use: "ls", Short: "List the budgets with what has been spent", Args: cli.Args(), RunE: list}, newSet(o), &cobra.Command{
		Use:               "rm ID",
		Short:             "Remove a budget, which frees the sessions that it stops",
		Args:              cli.Args("ID"),
		ValidArgsFunction: cli.Complete(env, ops.ListBudgets, func(b deck.Budget) (string, string) { return b.ID, b.Name }),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.remove(cmd.Context(), args[0]) },
	})
	for _, each := range append(cmd.Commands(), cmd) {
		cli.JSONFlag(each, &o.json)
	}
	return cmd
}

func (o *options) list(ctx context.Context) error {
	budgets, err := cli.Call(ctx, o.Env, ops.ListBudgets, ops.None{})
	if done, err := cli.Listed(o.Env, o.json, budgets, err, "No budgets. `deckctl budget set 50 --day` makes one."); done {
		return err
	}
	Print(o.Out, budgets, o.Now())
	o.noteUnpriced(budgets...)
	return nil
}

// Print prints the table of budgets.
func Print(out *screen.Printer, budgets []deck.Budget, now time.Time) {
	rows := make([][]screen.Styled, len(budgets))
	for i, b := range budgets {
		covers := cmp.Or(b.Target, map[deck.BudgetKind]string{deck.DayBudget: "all agents", deck.EachSessionBudget: "each session"}[b.Kind])
		resets := ""
		if !b.ResetsAt.IsZero() {
			resets = "in " + screen.Span(b.ResetsAt.Sub(now))
		}
		rows[i] = []screen.Styled{
			{Text: b.ID}, state(b), spent(b), {Text: screen.Dollars(b.CapUSD)}, {Text: string(b.Period)},
			screen.Dim.Of(fmt.Sprintf("%d%%", b.WarnPercent)), screen.Dim.Of(resets), {Text: covers},
		}
	}
	out.Table([]screen.Column{
		{Header: "ID"}, {Header: "STATE"}, {Header: "SPENT"}, {Header: "CAP"}, {Header: "PERIOD", Drop: 3},
		{Header: "WARNS", Drop: 1}, {Header: "RESETS", Drop: 2}, {Header: "COVERS", Min: 16},
	}, rows)
}

func state(b deck.Budget) screen.Styled {
	style := map[deck.BudgetState]screen.Style{deck.WithinBudget: screen.Green, deck.BudgetWarning: screen.Yellow, deck.BudgetExceeded: screen.Red}
	return style[b.State].Of(cmp.Or(string(b.State), "ok"))
}

func spent(b deck.Budget) screen.Styled {
	totals := deck.Totals{Unpriced: b.Unpriced}
	if b.SpentUSD > 0 || len(b.Unpriced) == 0 {
		totals.CostUSD = &b.SpentUSD
	}
	return cli.Cost(totals)
}

func (o *options) noteUnpriced(budgets ...deck.Budget) {
	for _, b := range budgets {
		if len(b.Unpriced) > 0 {
			o.Note("The %s cannot cap what has no price: %s. Set one in config.toml, as `deckctl prices --help` shows.",
				screen.Line(b.Name), screen.Line(strings.Join(b.Unpriced, ", ")))
		}
	}
}

func (o *options) remove(ctx context.Context, id string) error {
	removed, err := cli.Call(ctx, o.Env, ops.RemoveBudget, ops.BudgetRef{ID: id})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(removed)
	}
	o.Out.Printf("Removed the %s.\n", screen.Line(removed.Name))
	return nil
}
