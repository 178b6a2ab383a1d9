// Package tasks holds the commands that hand off work: `task`, `scheduler` and `events`.
package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// offered keeps completion quick, however many tasks are stored.
const offered = 200

// New makes `task`.
func New(env *cli.Env) *cobra.Command {
	return withMachine(cli.Group(&cobra.Command{
		Use:     "task",
		Aliases: []string{"tasks"},
		Short:   "Hand off work: a worktree, a verify command and a review",
		Long: `Queue work for an agent. Each task gets a worktree and a branch. When its worker
stops, deckd runs the verify command, and a fresh reviewer judges the commit.

Workers and reviewers are sessions: peek, attach, send and kill reach them.
On a hub, the id rack/12 is task 12 of the machine rack.`,
		Example: `  deckctl task add "Fix the login form" -f issue.md --verify "make test"
  deckctl scheduler on
  deckctl task ls
  deckctl task diff 1`,
	}, newAdd(env), newList(env), newShow(env), newDiff(env), newWait(env), newUpdate(env), newClaim(env), newStart(env),
		newRequeue(env), newReview(env), newPublish(env), newCancel(env), newResume(env), newSeen(env)), env, "on the machine `NAME`; add takes any, and ls all")
}

func complete(env *cli.Env, filter ops.TaskFilter) cobra.CompletionFunc {
	filter.Limit = offered
	return cli.CompleteFrom(env, ops.ListTasks, filter, func(t deck.Task) (string, string) { return t.ID, string(t.Status) + ": " + t.Title })
}

func completeFlag(cmd *cobra.Command, env *cli.Env, name string, filter ops.TaskFilter) {
	offer := complete(env, filter)
	_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) { // The flag exists.
		return offer(cmd, nil, typed)
	})
}

// onTask finishes a command whose argument is one task.
func onTask(env *cli.Env, cmd *cobra.Command, run func(ctx context.Context, ref ops.TaskRef, asJSON bool) error) *cobra.Command {
	var asJSON bool
	cli.JSONFlag(cmd, &asJSON)
	if cmd.Args = cli.Args("ID"); cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = complete(env, ops.TaskFilter{})
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, err := onMachine(cmd, &args[0])
		if err != nil {
			return err
		}
		return run(ctx, ops.TaskRef{ID: args[0]}, asJSON)
	}
	return cmd
}

// action finishes a command that changes one task, and says where that leaves it.
func action(env *cli.Env, cmd *cobra.Command, change func(context.Context, ops.TaskRef) (deck.TaskDetail, error)) *cobra.Command {
	return onTask(env, cmd, func(ctx context.Context, ref ops.TaskRef, asJSON bool) error {
		task, err := change(ctx, ref)
		if err != nil {
			return err
		}
		return report(ctx, env, task, asJSON)
	})
}

// plainly is the change of an action that has no flags.
func plainly(env *cli.Env, op ops.Op[ops.TaskRef, deck.TaskDetail]) func(context.Context, ops.TaskRef) (deck.TaskDetail, error) {
	return func(ctx context.Context, ref ops.TaskRef) (deck.TaskDetail, error) {
		return cli.Call(ctx, env, op, ref)
	}
}

func report(ctx context.Context, env *cli.Env, task deck.TaskDetail, asJSON bool) error {
	if asJSON {
		return env.Out.JSON(task)
	}
	qualifyDetail(ctx, &task)
	printStatus(env, &task.Task)
	switch {
	case task.Outlook != "":
		env.Note("%s", env.Err.Wrap(task.Outlook, 0))
	case task.Step == deck.StepWork && task.Session != "":
		env.Note("Watch its worker with `deckctl attach %s`.", task.Session)
	case task.Reason != "":
		env.Note("%s", env.Err.Wrap(doing(&task.Task), 0))
	}
	return nil
}

func printStatus(env *cli.Env, task *deck.Task) {
	env.Out.Printf("Task %s is %s: %s\n", task.ID, statusStyle(task.Status).Of(task.Status.Words()), screen.Line(task.Title))
}
