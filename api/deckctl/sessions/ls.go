package sessions

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// machineColumn is where the machine stands, once a worker has a session.
const machineColumn = 4

type listOptions struct {
	*cli.Env
	all, json bool
	machine   string
}

// NewList makes `ls`.
func NewList(env *cli.Env) *cobra.Command {
	o := listOptions{Env: env}
	cmd := &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List sessions and what each is doing",
		Example: `  deckctl ls
  deckctl ls --all --json | jq -r '.[] | select(.state == "error") | .id'`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "add ended sessions")
	cli.TextFlag(cmd, &o.machine, "machine", "only those of the machine `NAME`")
	cli.CompleteMachines(cmd, env)
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

// list filters here, since the hub also has the sessions of a machine that is out of reach.
func (o *listOptions) list(ctx context.Context) ([]deck.Session, error) {
	machine, err := cli.FindMachine(ctx, o.Env, o.machine)
	if err != nil {
		return nil, err
	}
	sessions, err := cli.Call(ctx, o.Env, ops.ListSessions, ops.SessionFilter{All: o.all})
	return slices.DeleteFunc(sessions, func(s deck.Session) bool {
		return o.machine != "" && (s.Relayed == machine.Local || s.Relayed && s.Machine != machine.Name)
	}), err
}

func (o *listOptions) run(ctx context.Context) error {
	sessions, err := o.list(ctx)
	switch {
	case err != nil:
		return err
	case o.json:
		return screen.List(o.Out, sessions)
	case len(sessions) == 0 && o.machine != "":
		o.Note("No sessions on %s.", screen.Line(o.machine))
		return nil
	}
	defer o.noteLost(ctx)
	if len(sessions) == 0 {
		o.Note("No sessions. Start a coding agent in any terminal or with `deckctl new`, or try `deckctl sim start`.")
		return nil
	}
	short, now := cli.ShortIDs(sessions), o.Now()
	rows := make([][]screen.Styled, len(sessions))
	fleet := slices.ContainsFunc(sessions, func(s deck.Session) bool { return s.Relayed })
	var unpriced []string
	for i, s := range sessions {
		id := s.ID
		if o.Out.Terminal() {
			id = short[id]
		}
		rows[i] = []screen.Styled{
			{Text: id}, State(s), screen.Dim.Of(screen.Span(now.Sub(s.Since))), screen.Dim.Of(s.Agent),
			{Text: s.Project}, {Text: s.Title}, screen.Dim.Of(ContextUse(s)), Cost(s), {Text: Doing(s)},
		}
		if fleet {
			rows[i] = slices.Insert(rows[i], machineColumn, Machine(s))
		}
		unpriced = append(unpriced, s.Unpriced...)
	}
	columns := []screen.Column{
		{Header: "ID"}, {Header: "STATE"}, {Header: "FOR", Drop: 5}, {Header: "AGENT", Drop: 6},
		{Header: "PROJECT", Min: 8, Drop: 2}, {Header: "TITLE", Min: 14},
		{Header: "CTX", Right: true, Drop: 4}, {Header: "COST", Right: true, Drop: 3}, {Header: "DOING", Min: 16, Drop: 1},
	}
	if fleet {
		columns = slices.Insert(columns, machineColumn, screen.Column{Header: "MACHINE", Min: 8})
	}
	o.Out.Table(columns, rows)
	o.NoteUnpriced(unpriced)
	return nil
}

// noteLost tells a person at a terminal of agents that are waiting to be restored.
func (o *listOptions) noteLost(ctx context.Context) {
	if !o.Out.Terminal() {
		return
	}
	if lost, err := cli.Call(ctx, o.Env, ops.ListTerminals, ops.TerminalFilter{Lost: true}); err == nil && len(lost) > 0 {
		o.Note("Lost in a crash or reboot: %s. Run `deckctl restore`, or see them with --dry-run.", deck.Count(len(lost), "agent"))
	}
}
