package terminals

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/drivers/host"
)

type reopenOptions struct {
	*cli.Env
	dryRun, json bool
}

// NewReopen makes `reopen`.
func NewReopen(env *cli.Env) *cobra.Command {
	o := reopenOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "reopen",
		Short: "Open a tab for each agent that no terminal shows",
		Long: `Open a tab for each agent that deckd runs and that no terminal shows, as after a terminal program has quit.

The tabs open in the program that this runs in: tmux, iTerm2, Terminal.app, WezTerm or kitty.`,
		Example: "  deckctl reopen --dry-run",
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().BoolVarP(&o.dryRun, "dry-run", "n", false, "only list them")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

// hidden lists the sessions that no terminal shows, in the board's order.
func (o *reopenOptions) hidden(ctx context.Context) ([]deck.Session, error) {
	terminals, err := cli.Call(ctx, o.Env, ops.ListTerminals, ops.TerminalFilter{})
	if err != nil {
		return nil, err
	}
	sessions, err := cli.Call(ctx, o.Env, ops.ListSessions, ops.SessionFilter{})
	return slices.DeleteFunc(sessions, func(s deck.Session) bool {
		return s.Relayed || !slices.ContainsFunc(terminals, func(t deck.Terminal) bool { return t.Session == s.ID && t.Lost == "" && !t.Attached })
	}), err
}

func (o *reopenOptions) open(ctx context.Context, sessions []deck.Session) (opened []deck.Session, err error) {
	here, err := host.Find(ctx, os.Getpid())
	if here.Host == "" {
		return nil, cmp.Or(err, errors.New("tabs can be opened from tmux, iTerm2, Terminal.app, WezTerm, or kitty with remote control on a socket; "+
			"here, list the agents with `deckctl reopen -n` and use `deckctl attach`"))
	}
	for _, session := range sessions {
		detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: session.ID})
		if err == nil && !slices.Contains(detail.Can, deck.CanAttach) {
			continue // It has ended meanwhile.
		} else if err == nil {
			err = host.Open(ctx, here, detail)
		}
		if err != nil {
			return opened, err
		}
		opened = append(opened, session)
	}
	return opened, nil
}

func (o *reopenOptions) run(ctx context.Context) error {
	sessions, err := o.hidden(ctx)
	if err != nil {
		return err
	}
	if len(sessions) > 0 && !o.dryRun {
		sessions, err = o.open(ctx, sessions)
	}
	rows := make([][]screen.Styled, len(sessions))
	for i, s := range sessions {
		rows[i] = []screen.Styled{{Text: s.ID}, screen.Dim.Of(s.Agent), {Text: cmp.Or(s.Title, s.Project)}}
	}
	switch {
	case o.json:
		return cmp.Or(screen.List(o.Out, sessions), err)
	case len(rows) > 0:
		o.Out.Table([]screen.Column{{Header: "SESSION"}, {Header: "AGENT", Drop: 1}, {Header: "NAME", Min: 10}}, rows)
	case err == nil:
		o.Note("No agent of deckd's lacks a terminal.")
	}
	return err
}
