package budget

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type setOptions struct {
	*options
	asked            deck.Cap
	day, each        bool
	session, project string
}

func newSet(shared *options) *cobra.Command {
	o := setOptions{options: shared}
	cmd := &cobra.Command{
		Use:   "set DOLLARS (--day | --session SESSION | --each-session | --project DIR)",
		Short: "Set a budget, or change one",
		Long:  "Set a budget, or change the one that covers the same. What has been spent in its period already counts.",
		Example: `  deckctl budget set 50 --day --warn 50
  deckctl budget set 12.50 --session 3f2a`,
		Args: cli.Args("DOLLARS"),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cmd.Flags().BoolVar(&o.day, "day", false, "all agents together, from midnight to midnight")
	cli.TextFlag(cmd, &o.session, "session", "one `SESSION` with its subagents, in place of --each-session")
	cmd.Flags().BoolVar(&o.each, "each-session", false, "every session, one by one")
	cli.ProjectFlag(cmd, &o.project)
	cli.ChoiceFlag(cmd, &o.asked.Period, "per", o.asked.Period.Values(), "when a project's budget starts afresh (default month)")
	cmd.Flags().IntVar(&o.asked.WarnPercent, "warn", 80, "warn at this `PERCENT` of the cap; 100 for never")
	return cmd
}

func (o *setOptions) parse(amount string) (err error) {
	o.asked.CapUSD, err = strconv.ParseFloat(strings.TrimPrefix(amount, "$"), 64)
	if err != nil || math.IsNaN(o.asked.CapUSD) || math.IsInf(o.asked.CapUSD, 0) {
		return cli.Usagef("%q is no amount; write dollars such as 5 or 12.50", amount)
	}
	kinds := 0
	for kind, chosen := range map[deck.BudgetKind]bool{
		deck.DayBudget: o.day, deck.EachSessionBudget: o.each, deck.SessionBudget: o.session != "", deck.ProjectBudget: o.project != "",
	} {
		if chosen {
			o.asked.Kind, o.asked.Target, kinds = kind, o.session+o.project, kinds+1
		}
	}
	if kinds != 1 {
		return cli.Usagef("give one of --day, --session, --each-session and --project")
	}
	if o.asked.WarnPercent == 0 { // The API would take it for the default.
		return cli.Usagef("the warning must be at 1 to 100 percent")
	}
	// A mistyped folder would cap nothing.
	if info, err := os.Stat(o.project); o.project != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("there is no folder %s", o.project)
	}
	return nil
}

func (o *setOptions) run(ctx context.Context, amount string) error {
	if err := o.parse(amount); err != nil {
		return err
	}
	b, err := cli.Call(ctx, o.Env, ops.SetBudget, o.asked)
	if err != nil {
		return cli.BadValue(err)
	}
	if o.json {
		return o.Out.JSON(b)
	}
	o.Out.Printf("Set the %s (%s) to %s. Spent so far: %s.\n", screen.Line(b.Name), b.ID, screen.Dollars(b.CapUSD), spent(b))
	if b.State == deck.BudgetExceeded {
		o.Note("It is used up already, so deckd stops the agents that are over it.")
	}
	o.noteUnpriced(b)
	return nil
}
