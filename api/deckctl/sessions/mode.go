package sessions

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type modeOptions struct {
	*cli.Env
	json bool
}

// NewMode makes `mode`.
func NewMode(env *cli.Env) *cobra.Command {
	o := modeOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "mode SESSION [MODE]",
		Short: "Show or change a session's permission mode",
		Long: `Show a session's permission mode and those that it can change to, or change it.

Where deckd has to press Shift-Tab for that, it does so only between turns.`,
		Example: "  deckctl mode 3f2a\n  deckctl mode 3f2a plan",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return cli.Args("SESSION", "MODE")(cmd, args)
			}
			return cli.Args("SESSION")(cmd, args)
		},
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return o.set(cmd.Context(), args[0], args[1])
			}
			return o.show(cmd.Context(), args[0])
		},
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *modeOptions) set(ctx context.Context, session, mode string) error {
	modes, err := cli.Call(ctx, o.Env, ops.SetMode, ops.NewMode{SessionRef: ops.SessionRef{ID: session}, Mode: mode})
	if err != nil {
		return err
	}
	return o.print(modes, nil)
}

func (o *modeOptions) show(ctx context.Context, session string) error {
	modes, err := cli.Call(ctx, o.Env, ops.ListModes, ops.SessionRef{ID: session})
	if err != nil {
		return err
	}
	return o.print(modes, modes.Modes)
}

// print puts the mode alone on standard output, for scripts.
func (o *modeOptions) print(modes deck.Modes, choices []deck.Mode) error {
	if o.json {
		return o.Out.JSON(modes)
	}
	o.Out.Printf("%s\n", screen.Line(cmp.Or(modes.Current, "unknown")))
	for _, mode := range choices {
		o.Note("  %-18s %s", mode.Name, mode.Label)
	}
	return nil
}
