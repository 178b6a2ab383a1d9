package sessions

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type stopOptions struct {
	*cli.Env
	all, json bool
}

// NewStop makes `stop`.
func NewStop(env *cli.Env) *cobra.Command {
	o := stopOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "stop {SESSION | --all}",
		Short: "End a session's turn",
		Long: `End a session's turn, with its open requests and queued messages. The agent keeps running.

An agent that deckd reaches only through hooks stops at its next tool. One with a link, and
Claude Code in a terminal that deckd can read, stop at once.`,
		Example: "  deckctl stop 3f2a\n  deckctl stop --all",
		Args: func(cmd *cobra.Command, args []string) error {
			if o.all {
				return cli.Args()(cmd, args)
			}
			return cli.Args("SESSION")(cmd, args)
		},
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.all {
				return o.stopAll(cmd.Context())
			}
			session, err := cli.Call(cmd.Context(), env, ops.StopSession, ops.SessionRef{ID: args[0]})
			if err != nil {
				return err
			}
			return o.Did(StopOutcome(session), session, o.json)
		},
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "stop every turn that runs")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

// StopOutcome says how far a stop has come.
func StopOutcome(session deck.Session) string {
	if session.Stopping {
		return "Stopping"
	}
	return "Stopped"
}

// stopAll stops them side by side, so that one slow agent delays no other.
func (o *stopOptions) stopAll(ctx context.Context) (failure error) {
	sessions, err := cli.Call(ctx, o.Env, ops.ListSessions, ops.SessionFilter{})
	if err != nil {
		return err
	}
	sessions = slices.DeleteFunc(sessions, func(s deck.Session) bool { return s.State != deck.Working && s.State != deck.Waiting })
	after, errs := make([]deck.Session, len(sessions)), make([]error, len(sessions))
	var calls errgroup.Group
	calls.SetLimit(16)
	for i, session := range sessions {
		calls.Go(func() error {
			after[i], errs[i] = cli.Call(ctx, o.Env, ops.StopSession, ops.SessionRef{ID: session.ID})
			return nil
		})
	}
	_ = calls.Wait() // Each has its own outcome.
	var stopped []deck.Session
	for i, session := range sessions {
		switch {
		case errs[i] == nil:
			stopped = append(stopped, after[i])
		case deck.CodeOf(errs[i]) == deck.Conflict && !o.stillWorks(ctx, session.ID):
		default:
			o.Note("deckctl: %s: %s", cli.Label(session), errs[i])
			failure = cli.ErrReported
		}
	}
	if o.json {
		return cmp.Or(screen.List(o.Out, stopped), failure)
	}
	for _, session := range stopped {
		o.Out.Printf("%s: %s\n", StopOutcome(session), cli.Label(session))
	}
	if len(stopped) == 0 && failure == nil {
		o.Note("No turn is running.")
	}
	return failure
}

func (o *stopOptions) stillWorks(ctx context.Context, id string) bool {
	now, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: id})
	return err != nil || now.State == deck.Working
}
