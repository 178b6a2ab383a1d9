// Package orchestrator is `deckctl main`.
package orchestrator

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/chat"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	deck.Casting
	json bool
}

// New makes `main`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	cmd := &cobra.Command{
		Use:   "main",
		Short: "Start or open the orchestrator, which triages tasks",
		Long: `Start the one agent that accepts proposed tasks, splits portfolios and looks at blocked tasks before
you have to. On a terminal this opens its chat, and it goes on when you leave. Tasks also run without it.`,
		Example: `  deckctl main
  deckctl main --agent codex --json
  deckctl main stop`,
		Args: cli.NoSuchCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.start(cmd.Context()) },
	}
	cli.ChoiceFlag(cmd, &o.Agent, "agent", cli.ChatAgents(), "the agent, by default the first that is installed")
	cli.TextFlag(cmd, &o.Model, "model -m", "use this `MODEL`")
	cli.TextFlag(cmd, &o.Effort, "effort -e", "think with this `EFFORT`")
	cli.JSONFlag(cmd, &o.json)
	cmd.AddCommand(
		o.subcommand("status", "Say whether it runs, and what it may still do unwatched", ops.GetOrchestrator),
		o.subcommand("stop", "End it; tasks go on", ops.StopOrchestrator),
	)
	return cmd
}

func (o *options) subcommand(name, short string, op ops.Op[ops.None, deck.Orchestrator]) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Example: "  deckctl main " + name, Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := cli.Call(cmd.Context(), o.Env, op, ops.None{})
			if err != nil {
				return err
			}
			if op.Spec == ops.StopOrchestrator.Spec && !o.json {
				o.Out.Printf("The orchestrator is stopped. Tasks go on.\n")
				return nil
			}
			return o.print(status)
		},
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *options) start(ctx context.Context) error {
	started, err := cli.Call(ctx, o.Env, ops.StartOrchestrator, o.Casting)
	switch {
	case err != nil:
		return err
	case o.json || !tui.Possible(o.Env):
		return o.print(started)
	}
	return chat.Open(ctx, o.Env, started.Session)
}

func (o *options) print(status deck.Orchestrator) error {
	switch {
	case o.json:
		return o.Out.JSON(struct {
			ID string `json:"id,omitempty"`
			deck.Orchestrator
		}{status.Session, status})
	case !status.Running:
		o.Out.Printf("No orchestrator runs.\n")
		return nil
	}
	o.Out.Field("Session", screen.Bold.Of(status.Session))
	o.Out.Field("Agent", screen.Styled{Text: cli.JoinSet(", ", status.Agent, status.Model, status.Effort)})
	o.Out.Field("Started", screen.Styled{Text: o.Ago(status.StartedAt)})
	o.Out.Field("Left", screen.Styled{Text: fmt.Sprintf("%s and %s, until tomorrow or your next message", deck.Count(status.TurnsLeft, "turn"), deck.Count(status.ActionsLeft, "change"))})
	o.Out.Field("Holding", screen.Yellow.Of(status.Holding))
	return nil
}
