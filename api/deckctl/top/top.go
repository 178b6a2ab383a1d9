// Package top is the terminal dashboard.
package top

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/tui"
)

// New makes `top`.
func New(env *cli.Env) *cobra.Command {
	var calm bool
	cmd := &cobra.Command{
		Use:   "top",
		Short: "Watch, answer and steer all sessions on one screen",
		Long: `Show the sessions, the inbox, an activity feed and usage on one screen. Press ? there for the keys.

It counts as a person watching, as ` + "`deckctl watch`" + ` does.`,
		Example: "  deckctl top\n  deckctl top --calm",
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), env, calm) },
	}
	cmd.Flags().BoolVar(&calm, "calm", false, "animate nothing")
	return cmd
}

func run(ctx context.Context, env *cli.Env, calm bool) error {
	if !tui.Possible(env) {
		return errors.New("top needs a terminal; `deckctl watch` prints changes line by line")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, tui.Quiet(env))
	m.Calm, m.Colour = calm, env.Out.Colour
	snapshot, err := m.link.Follower.Next(ctx)
	if err != nil {
		return err
	}
	m.take(tui.News{Message: snapshot})
	m.link.Resume(ctx)
	defer m.link.Pause()
	return m.Run(m)
}
