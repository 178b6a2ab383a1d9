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
		Use:               "stop SESSION",
		Short:             "End a session's turn at its next tool",
		Long:              "End a session's turn at its next tool, and deny what it is asking for. The agent keeps running.",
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
	o.Out.Printf("Stopping at the next tool: %s\n", cli.Label(session))
	return nil
}
