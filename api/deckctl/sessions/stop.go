package sessions

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

type stopOptions struct {
	*cli.Env
	json bool
}

// NewStop makes `stop`.
func NewStop(env *cli.Env) *cobra.Command {
	o := stopOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "stop SESSION",
		Short: "End a session's turn",
		Long: `End a session's turn, with its open requests and queued messages. The agent keeps running.

An agent that deckd reaches only through hooks stops at its next tool; the others stop at once.`,
		Example:           "  deckctl stop 3f2a",
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: complete(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *stopOptions) run(ctx context.Context, ref string) error {
	session, err := cli.Call(ctx, o.Env, ops.StopSession, ops.SessionRef{ID: ref})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(session)
	}
	outcome := "Stopped"
	if session.Stopping {
		outcome = "Stopping"
	}
	o.Out.Printf("%s: %s\n", outcome, cli.Label(session))
	return nil
}
