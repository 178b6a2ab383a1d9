package sessions

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type seenOptions struct {
	*cli.Env
	all, json bool
}

// NewSeen makes `seen`.
func NewSeen(env *cli.Env) *cobra.Command {
	o := seenOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "seen {SESSION | task-ID | --all}",
		Short: "Take a finished turn, an error, a budget alert or a task out of every device's inbox",
		Example: `  deckctl seen 3f2a
  deckctl seen task-12
  deckctl seen --all`,
		Args: func(cmd *cobra.Command, args []string) error {
			if o.all {
				return cli.Args()(cmd, args)
			}
			return cli.Args("SESSION")(cmd, args)
		},
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.all {
				return o.runAll(cmd.Context())
			}
			return o.run(cmd.Context(), args[0])
		},
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "each one that the inbox shows")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *seenOptions) run(ctx context.Context, ref string) error {
	notice := deck.Notice{Session: ref}
	if id, isTask := strings.CutPrefix(ref, "task-"); isTask && id != "" && strings.Trim(id, "0123456789") == "" {
		notice.Task = id
	}
	marked, err := o.mark(ctx, notice)
	if err != nil || !o.json {
		return err
	}
	return o.Out.JSON(marked)
}

func (o *seenOptions) runAll(ctx context.Context) error {
	inbox, err := cli.Call(ctx, o.Env, ops.Inbox, ops.None{})
	if err != nil {
		return err
	}
	var marked []any
	for _, notice := range inbox.Notices {
		if notice.Kind == deck.WaitingNotice {
			continue
		}
		seen, err := o.mark(ctx, notice)
		if err != nil {
			return err
		}
		marked = append(marked, seen)
	}
	if o.json {
		return screen.List(o.Out, marked)
	}
	if len(marked) == 0 {
		o.Note("Nothing was unseen.")
	}
	return nil
}

// mark returns the task or the session.
func (o *seenOptions) mark(ctx context.Context, notice deck.Notice) (any, error) {
	if notice.Task != "" {
		task, err := cli.Call(ctx, o.Env, ops.MarkTaskSeen, ops.TaskRef{ID: notice.Task})
		if err == nil && !o.json {
			o.Out.Printf("Seen: task %s, %s\n", task.ID, task.Title)
		}
		return task.Task, err
	}
	session, err := cli.Call(ctx, o.Env, ops.MarkSeen, ops.Seen{SessionRef: ops.SessionRef{ID: notice.Session}, Since: notice.At})
	if err == nil && !o.json {
		o.Out.Printf("Seen: %s\n", cli.Label(session))
		if session.Unseen || session.BudgetUnseen || session.WatchdogUnseen {
			o.Note("It has one more notice; `deckctl inbox` shows it.")
		}
	}
	return session, err
}
