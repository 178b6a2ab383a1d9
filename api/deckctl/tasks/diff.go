package tasks

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"deckd/api/deckctl/changes"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newDiff(env *cli.Env) *cobra.Command {
	var stat bool
	cmd := &cobra.Command{
		Use:   "diff ID",
		Short: "Show what a task has changed",
		Long: `Show how a task's work differs from where its branch began, uncommitted changes
included. Of a race it shows the winner's.

A pipe gets a patch for git apply. If that cannot be whole, as with a binary or
a very large file, the command says so and exits 1.`,
		Example: `  deckctl task diff 12 --stat
  deckctl task diff 12 | git apply`,
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "list only the commits and the files")
	return onTask(env, cmd, func(ctx context.Context, ref ops.TaskRef, asJSON bool) error {
		diff, err := cli.Call(ctx, env, ops.DiffTask, ops.TaskDiffQuery{TaskRef: ref, Stat: stat})
		switch {
		case err != nil:
			return err
		case asJSON:
			return env.Out.JSON(diff)
		case !stat && !env.Out.Terminal() && len(diff.Files) > 0:
			patch, gaps := changes.Patch(diff.Changes)
			if err := env.Out.Document(strings.NewReader(patch)); err != nil || gaps == nil {
				return err
			}
			return fmt.Errorf("%w. Take it from the task's branch with git", gaps)
		case stat || env.Out.Terminal():
			for _, commit := range diff.Commits {
				env.Out.Printf("%s %s\n", screen.Yellow.Of(short(commit.ID)), env.Out.Fit(commit.Subject, 8))
			}
			if stat && len(diff.Commits) > 0 {
				env.Out.Printf("\n")
			}
		}
		changes.Print(env, diff.Changes, stat)
		if stat && len(diff.Files) > 0 {
			env.Out.Printf("%s\n", size(diff.Changes))
		}
		return nil
	})
}
