package sessions

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type queueOptions struct {
	*cli.Env
	all, json bool
}

// NewQueue makes `queue`.
func NewQueue(env *cli.Env) *cobra.Command {
	o := queueOptions{Env: env}
	cmd := &cobra.Command{
		Use:               "queue SESSION",
		Short:             "List a session's queued messages, and what each waits for",
		Example:           "  deckctl queue 3f2a",
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.list(cmd.Context(), args[0]) },
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "add the last few that have left the queue")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *queueOptions) list(ctx context.Context, ref string) error {
	detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: ref})
	messages := slices.DeleteFunc(detail.Messages, func(m deck.Message) bool { return m.Status.Settled() && !o.all })
	switch {
	case err != nil:
		return err
	case o.json:
		return screen.List(o.Out, messages)
	case len(messages) == 0:
		o.Note("No message is queued.")
	default:
		printMessages(o.Env, messages)
	}
	return nil
}

// NewCancel makes `cancel`.
func NewCancel(env *cli.Env) *cobra.Command {
	o := queueOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "cancel SESSION [MESSAGE...]",
		Short: "Take messages out of a session's queue",
		Example: `  deckctl cancel 3f2a m4be1c09d2a
  deckctl cancel 3f2a --all`,
		Args:              cli.Args("SESSION", "..."),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.all == (len(args) > 1) || slices.Contains(args, "") {
				return cli.Usagef("name the messages, or give --all")
			}
			return o.cancel(cmd.Context(), args[0], args[1:])
		},
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "cancel every queued message")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *queueOptions) cancel(ctx context.Context, ref string, ids []string) error {
	detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: ref})
	if err != nil {
		return err
	}
	for _, message := range detail.Messages {
		if o.all && message.Status == deck.MessageQueued {
			ids = append(ids, message.ID)
		}
	}
	var cancelled []deck.Message
	for _, id := range ids {
		message, failure := cli.Call(ctx, o.Env, ops.CancelMessage, ops.MessageRef{SessionRef: ops.SessionRef{ID: detail.ID}, Message: id})
		if _, refused := errors.AsType[*deck.Error](failure); failure != nil && !refused {
			return failure
		}
		if err = errors.Join(err, failure); failure == nil {
			cancelled = append(cancelled, message)
		}
	}
	if o.json {
		return errors.Join(screen.List(o.Out, cancelled), err)
	}
	if len(ids) == 0 {
		o.Note("No message is queued.")
	}
	for _, message := range cancelled {
		o.Out.Printf("cancelled %s\n", message.ID)
	}
	return err
}

func printMessages(env *cli.Env, messages []deck.Message) {
	rows := make([][]screen.Styled, len(messages))
	for i, m := range messages {
		text := deck.Line(m.Text, deck.SummaryLimit)
		if m.Steer {
			text = "(steers) " + text
		}
		rows[i] = []screen.Styled{{Text: m.ID}, styledStatus(m), screen.Dim.Of(env.Ago(m.At)), {Text: text}, screen.Dim.Of(progress(m))}
	}
	env.Out.Table([]screen.Column{{Header: "ID"}, {Header: "STATUS"}, {Header: "SENT", Drop: 1}, {Header: "TEXT", Min: 16}, {Header: "NOTE", Min: 20}}, rows)
}

func styledStatus(m deck.Message) screen.Styled {
	style := screen.Yellow
	switch m.Status {
	case deck.MessageDelivered:
		style = screen.Green
	case deck.MessageFailed, deck.MessageUnconfirmed:
		style = screen.Red
	case deck.MessageCancelled:
		style = screen.Dim
	}
	return style.Of(string(m.Status))
}

// progress says which way a message takes, and what it waits for or why it did not arrive.
func progress(m deck.Message) string {
	var route, remarks string
	if m.Route.Name != "" {
		route = "by " + m.Route.Name
	}
	if remarks = cli.JoinSet("; ", m.Reason, m.Route.Note); remarks != "" {
		remarks = "(" + remarks + ")"
	}
	return cli.JoinSet(" ", route, remarks)
}
