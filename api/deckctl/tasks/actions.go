package tasks

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

func newClaim(env *cli.Env) *cobra.Command {
	return action(env, &cobra.Command{
		Use:               "claim ID",
		Short:             "Take a ready task out of the queue, and start nothing",
		Long:              "Take a ready task out of the queue.\nOf several callers one wins; the others exit 1.",
		Example:           "  deckctl task claim 12 && deckctl task start 12",
		ValidArgsFunction: complete(env, ops.TaskFilter{Ready: true}),
	}, plainly(env, ops.ClaimTask))
}

func newStart(env *cli.Env) *cobra.Command {
	var fresh bool
	var worker deck.Casting
	cmd := &cobra.Command{
		Use:   "start ID",
		Short: "Start a task's worker now",
		Long:  "Start a task's worker, whatever the scheduler says, and wait until it runs.",
		Example: `  deckctl task start 12
  deckctl task start 12 --fresh --agent codex`,
		ValidArgsFunction: complete(env, ops.TaskFilter{Open: true}),
	}
	cmd.Flags().BoolVar(&fresh, "fresh", false, "in a new session, even if it has one")
	castingFlags(cmd, &worker, "the worker", cli.ChatAgents())
	aliases(cmd)
	return action(env, cmd, func(ctx context.Context, ref ops.TaskRef) (deck.TaskDetail, error) {
		if worker != (deck.Casting{}) {
			change := deck.TaskChange{Agent: given(worker.Agent), Model: given(worker.Model), Effort: given(worker.Effort)}
			if task, err := cli.Call(ctx, env, ops.UpdateTask, ops.TaskUpdate{TaskRef: ref, TaskChange: change}); err != nil {
				return task, err
			}
		}
		return cli.Call(ctx, env, ops.StartTask, ops.TaskStart{TaskRef: ref, Fresh: fresh})
	})
}

func newRequeue(env *cli.Env) *cobra.Command {
	return action(env, &cobra.Command{
		Use:     "requeue ID",
		Short:   "End a task's sessions and put it back, with its work",
		Example: "  deckctl task requeue 12",
	}, plainly(env, ops.RequeueTask))
}

func newReview(env *cli.Env) *cobra.Command {
	var reviewer deck.Casting
	cmd := &cobra.Command{
		Use:   "review ID",
		Short: "Verify a task's work as it is now, and start a fresh reviewer",
		Example: `  deckctl task review 12
  deckctl task review 12 --agent other && deckctl task wait 12`,
	}
	castingFlags(cmd, &reviewer, "the reviewer", reviewers())
	cli.ChoiceFlag(cmd, &reviewer.Agent, "provider -p", reviewers(), "")
	_ = cmd.Flags().MarkHidden("provider") // The flag exists.
	cli.Aliases(cmd, map[string]string{"reviewer": "agent"})
	return action(env, cmd, func(ctx context.Context, ref ops.TaskRef) (deck.TaskDetail, error) {
		return cli.Call(ctx, env, ops.ReviewTask, ops.TaskReviewer{TaskRef: ref, Casting: reviewer})
	})
}

func newPublish(env *cli.Env) *cobra.Command {
	return action(env, &cobra.Command{
		Use:     "publish ID",
		Short:   "Open a pull request for a task that is done",
		Long:    "Push a task's branch and open a pull request through gh. deckd never merges.",
		Example: "  deckctl task publish 12",
	}, plainly(env, ops.PublishTask))
}

func newResume(env *cli.Env) *cobra.Command {
	var text textFlags
	cmd := &cobra.Command{
		Use:     "resume ID",
		Short:   "Reopen a finished or blocked task",
		Long:    "Put a task back into the queue, with its branch and, if that still opens,\nits session.",
		Example: `  deckctl task resume 12 -p "Cover the empty password too"`,
	}
	text.add(cmd, "add this `TEXT` to what it is to do")
	aliases(cmd)
	return action(env, cmd, func(ctx context.Context, ref ops.TaskRef) (deck.TaskDetail, error) {
		more, err := text.read(env)
		if err != nil {
			return deck.TaskDetail{}, err
		}
		return cli.Call(ctx, env, ops.ResumeTask, ops.TaskResume{TaskRef: ref, Prompt: more})
	})
}

func newSeen(env *cli.Env) *cobra.Command {
	return action(env, &cobra.Command{
		Use:               "seen ID",
		Short:             "Take a task out of the inbox",
		Example:           "  deckctl task seen 12",
		ValidArgsFunction: complete(env, ops.TaskFilter{Needs: true}),
	}, plainly(env, ops.MarkTaskSeen))
}
