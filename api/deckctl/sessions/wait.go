package sessions

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
)

// awayLimit ends a wait that has no timeout of its own when deckd does not return.
const awayLimit = time.Minute

type waitOptions struct {
	*cli.Env
	states  []deck.State
	timeout time.Duration
	json    bool
}

// NewWait makes `wait`.
func NewWait(env *cli.Env) *cobra.Command {
	o := waitOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "wait SESSION --state STATE",
		Short: "Wait until a session is in a state",
		Long: `Wait until a session is in one of the states, however briefly.

It fails when the session ends otherwise, or the timeout passes. It outlasts a restart of deckd;
without --timeout it gives up when deckd stays away for a minute.`,
		Example: `  deckctl wait 3f2a --state idle --timeout 10m && make test
  deckctl wait 3f2a --state idle,waiting,error`,
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.timeout < 0 {
				return cli.Usagef("--timeout is negative")
			}
			return o.run(cmd.Context(), args[0])
		},
	}
	cli.ChoicesFlag(cmd, &o.states, "state", deck.State("").Values(), "one or more of")
	_ = cmd.MarkFlagRequired("state")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "fail after this long, such as 30s or 10m")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *waitOptions) run(ctx context.Context, ref string) error {
	giveUp, wanted := awayLimit, cli.Join(o.states, " or ")
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
		giveUp = 0
	}
	tracker, err := track(ctx, o.Env, ref, giveUp)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("timed out after %s without an answer from deckd; check `deckctl daemon status`", o.timeout)
	}
	if err != nil {
		return err
	}
	defer tracker.Close()
	for !slices.Contains(o.states, tracker.session.State) {
		last := tracker.session
		if last.State == deck.Ended {
			return fmt.Errorf("%s", cli.JoinSet(": ", "session "+last.ID+" ended before it was "+wanted, last.Reason))
		}
		if err := tracker.next(ctx); err != nil && ctx.Err() != nil {
			return fmt.Errorf("timed out after %s: session %s is %s, not %s", o.timeout, last.ID, last.State, wanted)
		} else if err != nil {
			return err
		}
	}
	if o.json {
		return o.Out.JSON(tracker.session)
	}
	o.Out.Printf("%s\n", State(tracker.session))
	return nil
}
