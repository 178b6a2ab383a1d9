// Package upkeep has the commands that look after the store.
package upkeep

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type pruneOptions struct {
	*cli.Env
	ops.PruneOptions
	json bool
}

// NewPrune makes `prune`.
func NewPrune(env *cli.Env) *cobra.Command {
	o := pruneOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Show or remove the bodies of old events",
		Long: `Say which prompts, replies, commands and diffs in old timelines would go. With --apply they do, and the store shrinks.

Each event keeps its kind, time, tool, result and who did it. Usage, the searchable history and the audit log stay whole.`,
		Example: `  deckctl prune
  deckctl prune --older-than 7d --apply`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, ok := deck.ParseAge(o.OlderThan); !ok && cmd.Flags().Changed("older-than") {
				return cli.Usagef("--older-than is %q; use an age such as 30d or 12h", o.OlderThan)
			}
			return o.run(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&o.OlderThan, "older-than", "", "an `AGE` such as 30d or 12h (default: the retention setting, or 30d)")
	cmd.Flags().BoolVar(&o.Apply, "apply", false, "remove them")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *pruneOptions) run(ctx context.Context) error {
	p, err := cli.Call(ctx, o.Env, ops.Prune, o.PruneOptions)
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(p)
	}
	before := p.Before.Local().Format("2006-01-02 15:04")
	what := fmt.Sprintf("the bodies of %s, %s and %s from before %s: %s", deck.Count(int(p.Events), "event"),
		deck.Count(int(p.Requests), "request"), deck.Count(int(p.Sessions), "ended session"), before, size(p.Bytes))
	switch {
	case p.Events+p.Requests+p.Sessions == 0:
		o.Out.Printf("Nothing from before %s has a body.\n", before)
	case p.Applied:
		o.Out.Printf("Removed %s.\n", what)
	default:
		o.Out.Printf("Would remove %s of the store's %s.\n", what, size(p.StoreBytes))
		o.Note("Nothing was changed; add --apply.")
	}
	if p.Applied {
		o.Out.Printf("The store takes %s, and gave back %s.\n", size(p.StoreBytes-p.FreedBytes), size(p.FreedBytes))
	}
	return nil
}

func size(bytes int64) string {
	amount, units := float64(bytes), []string{"B", "kB", "MB", "GB"}
	for ; amount >= 1000 && len(units) > 1; units = units[1:] {
		amount /= 1000
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + units[0]
}
