package sessions

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/client"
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
	task, isTask := strings.CutPrefix(ref, "task-")
	slash := strings.LastIndexByte(task, '/')
	if id := task[slash+1:]; isTask && id != "" && strings.Trim(id, "0123456789") == "" {
		notice.Task, notice.Machine = id, task[:max(slash, 0)]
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
	left := false
	for _, notice := range inbox.Notices {
		if notice.Kind == deck.WaitingNotice {
			continue
		}
		seen, err := o.mark(ctx, notice)
		if code := deck.CodeOf(err); (code == deck.Unavailable || code == deck.Forbidden) && o.ofWorker(ctx, notice) {
			o.Note("Left in the inbox: %s", screen.Line(err.Error()))
			left = true
			continue
		} else if err != nil {
			return err
		}
		marked = append(marked, seen)
	}
	if o.json {
		return screen.List(o.Out, marked)
	}
	if len(marked) == 0 && !left {
		o.Note("Nothing was unseen.")
	}
	return nil
}

// ofWorker reports whether a notice is a worker's, whose refusal must not keep the others in the inbox.
func (o *seenOptions) ofWorker(ctx context.Context, notice deck.Notice) bool {
	if notice.Task != "" {
		return notice.Machine != ""
	}
	session, _ := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: notice.Session}) // Or else the refusal stands.
	return session.Relayed
}

// mark returns the task or the session.
func (o *seenOptions) mark(ctx context.Context, notice deck.Notice) (any, error) {
	if notice.Task != "" {
		task, err := cli.Call(client.OnMachine(ctx, notice.Machine), o.Env, ops.MarkTaskSeen, ops.TaskRef{ID: notice.Task})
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
