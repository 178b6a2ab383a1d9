package tasks

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

// awayLimit ends a wait that has no timeout of its own when deckd does not return.
const awayLimit = time.Minute

func newWait(env *cli.Env) *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait ID",
		Short: "Wait until a task rests; exit 0 only if it is done",
		Long: `Wait until a task is done, failed, cancelled or blocked, or needs you to ask for
its review. A task with a pull request is done once that is merged.

It outlasts a restart of deckd; without --timeout it gives up when deckd stays
away for a minute.`,
		Example:           "  deckctl task wait 12 --timeout 2h && deckctl task diff 12 | git apply",
		ValidArgsFunction: complete(env, ops.TaskFilter{Open: true}),
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "fail after this long, such as 30s or 10m")
	return onTask(env, cmd, func(ctx context.Context, ref ops.TaskRef, asJSON bool) error {
		if timeout < 0 {
			return cli.Usagef("--timeout is negative")
		}
		follower := cli.Follower{Env: env, Passive: true, GiveUp: awayLimit}
		defer follower.Close()
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
			follower.GiveUp = 0
		}
		task, err := awaitRest(ctx, &follower, ref)
		switch {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("timed out after %s: task %s is %s", timeout, ref.ID, cmp.Or(task.Status.Words(), "unknown, as deckd has not answered"))
		case err != nil:
			return err
		}
		if err := report(ctx, env, task, asJSON); err != nil || task.Status == deck.TaskDone {
			return err
		}
		return cli.ErrReported
	})
}

func rests(task *deck.Task) bool {
	return task.Step == deck.NoStep && (task.Status.Finished() || task.Status == deck.TaskBlocked || task.Status == deck.TaskInReview)
}

// awaitRest reads the task only once the stream is open, so that no change falls between the two.
func awaitRest(ctx context.Context, follower *cli.Follower, ref ops.TaskRef) (task deck.TaskDetail, err error) {
	for stale := true; !rests(&task.Task); {
		message, err := follower.Next(client.OnMachine(ctx, ""))
		if err != nil {
			return task, err
		}
		if stale = stale || message.Type == deck.SnapshotPatch || message.Type == deck.ChangedPatch && concerns(message.ID, &task.Task); !stale {
			continue
		}
		read, err := cli.Call(ctx, follower.Env, ops.GetTask, ref)
		switch {
		case err != nil && task.ID == "":
			return task, err
		case err != nil: // deckd is going. The stream's next message brings another try.
			continue
		case task.ID == "" && read.Outlook != "":
			shown := deck.TaskDetail{Task: deck.Task{Machine: read.Machine}, Outlook: read.Outlook}
			qualifyDetail(ctx, &shown)
			follower.Env.Note("%s", follower.Env.Err.Wrap(shown.Outlook, 0))
		}
		task, stale = read, false
	}
	return task, nil
}

// concerns reads the id of a change. A worker that is back tells of a change to any of its tasks.
func concerns(changed string, task *deck.Task) bool {
	return changed == task.ID || changed == deck.TaskRefOn(task.Machine, task.ID) || changed == deck.TaskRefOn(task.Machine, "")
}
