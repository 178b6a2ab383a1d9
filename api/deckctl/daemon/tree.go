package daemon

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type treeOptions struct {
	*cli.Env
	json bool
}

// NewTree makes `tree`.
func NewTree(env *cli.Env) *cobra.Command {
	o := treeOptions{Env: env}
	cmd := &cobra.Command{
		Use:     "tree",
		Short:   "Show deckd's supervision tree, with restarts and last errors",
		Example: `  deckctl tree --json | jq '.. | objects | select(.restarts > 0) | .name'`,
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *treeOptions) run(ctx context.Context) error {
	root, err := cli.Call(ctx, o.Env, ops.Tree, ops.None{})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(root)
	}
	o.print(root, "", "")
	return nil
}

func (o *treeOptions) print(node deck.Node, branch, indent string) {
	state := screen.Red.Of(node.State)
	if node.State == "running" {
		state.Style = screen.Green
	}
	o.Out.Printf("%s%s  %s  %s", screen.Dim.Of(branch), screen.Line(node.Name), screen.Dim.Of(node.Kind), state)
	if node.Restarts > 0 {
		o.Out.Printf("  %s", screen.Yellow.Of(deck.Count(node.Restarts, "restart")))
	}
	if node.LastError != "" {
		o.Out.Printf("  last error: %s", screen.Line(node.LastError))
	}
	o.Out.Printf("\n")
	for i, child := range node.Children {
		if i < len(node.Children)-1 {
			o.print(child, indent+"├─ ", indent+"│  ")
		} else {
			o.print(child, indent+"└─ ", indent+"   ")
		}
	}
}
