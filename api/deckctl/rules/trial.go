package rules

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newTest(o *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test COMMAND",
		Short: "Say what the rules would do with a call",
		Long:  "Say what the rules would do with a call and why, and name each agent for which a deny cannot be enforced. It runs nothing.",
		Example: `  deckctl rules test 'go test ./... | tail'
  deckctl rules test edit:docs/index.md
  deckctl rules test fetch:https://go.dev/doc`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return cli.Usagef("put the command in single quotes")
			}
			return cli.Args("COMMAND")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.test(cmd.Context(), args[0]) },
	}
	o.projectFlag(cmd, "as in a session in the folder `DIR`, not the current one")
	return cmd
}

func (o *options) test(ctx context.Context, call string) error {
	folder, err := o.folder()
	if err != nil {
		return err
	}
	trial, err := cli.Call(ctx, o.Env, ops.TestRules, ops.RuleTest{Call: call, Folder: folder})
	if err != nil {
		return cli.BadValue(err)
	}
	if o.json {
		return o.Out.JSON(trial)
	}
	o.Out.Printf("%s: %s\n", styled(trial.Verdict), map[deck.Verdict]string{
		deck.RuleAllows: "if the agent asks, deckd allows it.",
		deck.RuleDenies: "deckd refuses it, whether or not the agent asks.",
		deck.RuleAsks:   "if the agent asks, it goes to you, because " + screen.Line(trial.Why) + ".",
	}[trial.Verdict])
	for _, rule := range trial.Rules {
		o.Out.Printf("  %s\n", describe(rule))
	}
	if len(trial.Gaps) > 0 {
		o.Out.Printf("\n%s\n", screen.Bold.Of("Where a deny is not enforced:"))
	}
	for _, gap := range trial.Gaps {
		o.Out.Printf("  %s: %s.\n", cmp.Or(gap.Agent, "all agents"), cli.JoinSet("; ", gap.Why, gap.Fix))
	}
	return nil
}
