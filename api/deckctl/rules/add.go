package rules

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

func newAdd(o *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add allow|deny PATTERN [--project DIR | --everywhere]",
		Short: "Add a rule",
		Long: `Add a rule. Unless you say otherwise, an allow covers the current project and a deny holds everywhere.

A pattern is one command, in which * stands for any arguments but flags and ** for any at all,
or it is edit:PATH, read:PATH, fetch:HOST or mcp:SERVER/TOOL. Put it in single quotes.`,
		Example: `  deckctl rules add allow 'go test *'
  deckctl rules add allow 'edit:docs/**'
  deckctl rules add allow 'git status **' --everywhere
  deckctl rules add deny 'git push --force'
  deckctl rules add deny 'read:.env' --project .`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 { // The shell may have expanded its stars.
				return cli.Usagef("put the pattern in single quotes, as in 'go test *'")
			}
			return cli.Args("allow or deny", "PATTERN")(cmd, args)
		},
		ValidArgs: []string{string(deck.RuleAllows), string(deck.RuleDenies)},
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.add(cmd.Context(), deck.NewRule{Effect: deck.Verdict(args[0]), Pattern: args[1]})
		},
	}
	o.projectFlag(cmd, "only in the project that holds the folder `DIR`")
	cmd.Flags().BoolVar(&o.everywhere, "everywhere", false, "in every project")
	return cmd
}

func (o *options) add(ctx context.Context, asked deck.NewRule) (err error) {
	if o.everywhere && o.project != "" {
		return cli.Usagef("give --project or --everywhere, not both")
	}
	if asked.Everywhere = o.everywhere || o.project == "" && asked.Effect == deck.RuleDenies; !asked.Everywhere {
		if asked.Project, err = o.folder(); err != nil {
			return err
		}
	}
	rule, err := cli.Call(ctx, o.Env, ops.AddRule, asked)
	if err != nil {
		return cli.BadValue(err)
	}
	if err := o.did("Added", rule); err != nil || rule.Effect != deck.RuleDenies || o.json {
		return err
	}
	o.Note("`deckctl rules test` shows what it catches, and where it cannot be enforced.")
	return nil
}
