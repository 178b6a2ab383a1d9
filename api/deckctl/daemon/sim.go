package daemon

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type simOptions struct {
	*cli.Env
	ops.SimOptions
}

// NewSim makes `sim`.
func NewSim(env *cli.Env) *cobra.Command {
	o := simOptions{Env: env}
	start := &cobra.Command{
		Use:   "start",
		Short: "Start simulated agents, in place of any that run",
		Args:  cli.Args(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.start(cmd.Context()) },
	}
	start.Flags().IntVarP(&o.Sessions, "sessions", "n", 6, "simulate `N` sessions, at most 1000")
	stop := &cobra.Command{
		Use:   "stop",
		Short: "End the simulated agents",
		Args:  cli.Args(),
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.stop(cmd.Context()) },
	}
	return cli.Group(&cobra.Command{
		Use:   "sim",
		Short: "Start or stop simulated agents, to try deckd out",
		Example: `  deckctl sim start --sessions 12
  deckctl sim stop`,
	}, start, stop)
}

func (o *simOptions) start(ctx context.Context) error {
	if o.Sessions < 1 || o.Sessions > 1000 {
		return cli.Usagef("--sessions takes a number from 1 to 1000")
	}
	if _, err := cli.Call(ctx, o.Env, ops.StartSim, o.SimOptions); err != nil {
		return err
	}
	o.Out.Printf("Simulating %s. See them with `deckctl ls` or `deckctl web`.\n", deck.Count(o.Sessions, "session"))
	return nil
}

func (o *simOptions) stop(ctx context.Context) error {
	if _, err := cli.Call(ctx, o.Env, ops.StopSim, ops.None{}); err != nil {
		return err
	}
	o.Out.Printf("The simulation has stopped.\n")
	return nil
}
