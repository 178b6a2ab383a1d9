// Package top is the terminal dashboard.
package top

import (
	"context"
	"errors"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

// framesPerSecond also sets how often Bubble Tea wakes in the half second after each change.
const framesPerSecond = 30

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
	if !env.Interactive || !env.Out.Terminal() || os.Getenv("TERM") == "dumb" {
		return errors.New("top needs a terminal; `deckctl watch` prints changes line by line")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Notes and progress bars would write over the dashboard. A send takes twice the usual patience.
	quiet := &cli.Env{
		Out: screen.New(io.Discard), Err: screen.New(io.Discard), Interactive: true,
		Patience: 2 * env.Patience, Now: env.Now, Paths: env.Paths,
	}
	m := newModel(ctx, quiet)
	m.calm, m.colour = calm, env.Out.Colour
	snapshot, err := m.link.follower.Next(ctx)
	if err != nil {
		return err
	}
	m.take(news{message: snapshot})
	m.link.resume(ctx)
	defer m.link.pause()

	options := []tea.ProgramOption{tea.WithContext(ctx), tea.WithFPS(framesPerSecond)}
	if !m.colour {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII)) // Its own test wants NO_COLOR to be a boolean.
	}
	if _, err = tea.NewProgram(m, options...).Run(); errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}
