package sessions

import (
	"strings"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

// NewRename makes `rename`.
func NewRename(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "rename SESSION TITLE",
		Short:             "Give a session a title",
		Long:              "Give a session a title, which outranks its agent's own. An empty one brings that back.",
		Example:           `  deckctl rename 3f2a "Fix login"`,
		Args:              cobra.MatchAll(cli.Args("SESSION", "..."), cobra.MinimumNArgs(2)),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			session, err := cli.Call(cmd.Context(), env, ops.RenameSession, ops.NewTitle{SessionRef: ops.SessionRef{ID: args[0]}, Title: strings.Join(args[1:], " ")})
			if err != nil {
				return err
			}
			return env.Did("Renamed", session, asJSON)
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

// NewRemove makes `rm`.
func NewRemove(env *cli.Env) *cobra.Command {
	return cli.SessionAction(env, ops.RemoveSession, "Removed", &cobra.Command{
		Use:   "rm SESSION",
		Short: "Forget a session",
		Long: `Take a session out of every list. If deckd started its agent, that is killed and will not be restored.

Any other agent keeps running, and is back with its next prompt. Usage, history and any worktree stay.`,
		Example: "  deckctl rm 3f2a",
	})
}
