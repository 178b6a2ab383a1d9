package requests

import (
	"context"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type inboxOptions struct {
	*cli.Env
	all, json bool
}

// NewInbox makes `inbox`.
func NewInbox(env *cli.Env) *cobra.Command {
	o := inboxOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Show what needs you",
		Long:  "Show each open request in full, then the finished turns, errors, budget alerts and tasks that nobody has seen.",
		Example: `  deckctl inbox
  deckctl inbox --json | jq -r '.[] | select(.danger) | .id'`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "with --json, add the notices (kind done, error, budget, watchdog, waiting or task) to the requests")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *inboxOptions) run(ctx context.Context) error {
	inbox, err := cli.Call(ctx, o.Env, ops.Inbox, ops.None{})
	switch {
	case err != nil:
		return err
	case o.json:
		return o.printJSON(inbox)
	case len(inbox.Requests)+len(inbox.Notices) == 0:
		o.Note("Nothing needs you.")
		return nil
	}
	live, err := cli.Call(ctx, o.Env, ops.ListSessions, ops.SessionFilter{})
	if err != nil {
		return err
	}
	byID, short := map[string]deck.Session{}, cli.ShortIDs(live)
	for _, session := range live {
		byID[session.ID] = session
	}
	gap := ""
	for _, request := range inbox.Requests {
		o.Out.Printf(gap)
		Print(o.Env, request, byID[request.Session])
		gap = "\n"
	}
	for _, notice := range inbox.Notices {
		if session, live := byID[notice.Session]; live || notice.Task != "" {
			o.Out.Printf(gap)
			o.printNotice(notice, session, short[session.ID])
			gap = "\n"
		}
	}
	return nil
}

func (o *inboxOptions) printJSON(inbox deck.Inbox) error {
	var items []any
	for _, request := range inbox.Requests {
		items = append(items, request)
	}
	if o.all {
		for _, notice := range inbox.Notices {
			items = append(items, notice)
		}
	}
	return screen.List(o.Out, items)
}

func (o *inboxOptions) printNotice(notice deck.Notice, session deck.Session, id string) {
	kind, next := string(notice.Kind), screen.Cyan.Of("deckctl seen "+id)
	switch {
	case session.Unreachable:
		next = screen.Red.Of(screen.Line(session.Machine) + " is unreachable.")
	case notice.Kind == deck.WaitingNotice:
		next = screen.Dim.Of(inItsTerminal(session, id))
	case notice.Task != "":
		id, kind, session = notice.ID, string(notice.Status), cli.TaskAsSession(notice)
		next = screen.Cyan.Of(cli.TaskCommand(notice) + "   deckctl seen " + screen.Line(cli.ShellWords(id)))
	}
	o.Out.Printf("%s  %s  %s  %s\n", cli.NoticeStyle(notice).Of(id), screen.Bold.Of(kind), cli.Label(session), screen.Dim.Of(o.Ago(notice.At)))
	if notice.Summary != "" {
		o.Out.Quote(notice.Summary, nil)
	}
	o.Out.Printf("  %s\n", next)
}
