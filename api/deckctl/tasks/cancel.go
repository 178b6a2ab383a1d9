package tasks

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

func newCancel(env *cli.Env) *cobra.Command {
	var order ops.TaskCancel
	cmd := &cobra.Command{
		Use:   "cancel ID",
		Short: "Cancel a task, or clean up after a finished one",
		Long: `Cancel a task with its children, end their sessions, and list the tasks that are
left waiting for it. A finished task keeps its status.

--rm-worktree keeps work that exists nowhere else: a worktree that holds some
stays, and the command exits 1; a branch that holds some stays too.`,
		Example: `  deckctl task cancel 12 --rm-worktree
  deckctl task cancel 12 --rm-worktree --discard-unpublished`,
	}
	cmd.Flags().BoolVar(&order.RemoveWorktree, "rm-worktree", false, "remove its worktree too")
	cmd.Flags().BoolVar(&order.DiscardUnpublished, "discard-unpublished", false, "remove the worktree and branch whatever they hold")
	return onTask(env, cmd, func(ctx context.Context, ref ops.TaskRef, asJSON bool) error {
		if order.TaskRef = ref; order.DiscardUnpublished && !order.RemoveWorktree {
			return cli.Usagef("--discard-unpublished goes with --rm-worktree")
		}
		return cancel(ctx, env, order, asJSON)
	})
}

func cancel(ctx context.Context, env *cli.Env, order ops.TaskCancel, asJSON bool) error {
	outcome, err := cli.Call(ctx, env, ops.CancelTask, order)
	switch {
	case err != nil:
		return err
	case asJSON:
		err = env.Out.JSON(outcome)
	default:
		qualify(ctx, &outcome.Task)
		qualifyAll(ctx, outcome.LeftWaiting)
		printCancellation(env, &outcome)
	}
	if outcome.Kept != "" {
		return errors.New("the worktree is kept: " + outcome.Kept)
	}
	return err
}

func printCancellation(env *cli.Env, outcome *deck.Cancellation) {
	printStatus(env, &outcome.Task)
	switch {
	case outcome.Removed && outcome.Branch != "":
		env.Out.Printf("%s\n", env.Out.Wrap("Its worktree is gone. The branch "+outcome.Branch+" stays: its commits exist nowhere else, or it is checked out.", 0))
	case outcome.Removed:
		env.Out.Printf("It has no worktree or branch now.\n")
	case outcome.Worktree != "" && outcome.Kept == "":
		env.Note("Its worktree stays; --rm-worktree removes it.")
	}
	for _, folder := range outcome.Leftovers {
		env.Out.Printf("Files that appeared while its setup or verify command ran are now in:\n  %s\n", folder)
	}
	if len(outcome.LeftWaiting) > 0 {
		env.Out.Printf("\nLeft waiting for it:\n")
		PrintTable(env, outcome.LeftWaiting)
		env.Note("Free one with `deckctl task update %s --blocked-by none`.", outcome.LeftWaiting[0].ID)
	}
}
