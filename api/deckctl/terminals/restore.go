package terminals

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type restoreOptions struct {
	*cli.Env
	dryRun, json bool
}

// NewRestore makes `restore`.
func NewRestore(env *cli.Env) *cobra.Command {
	o := restoreOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "restore",
		Short: "Bring back the agents that were lost in a crash or reboot",
		Long: `Bring back the agents that deckd started and that were lost, each in its place on the board and on its latest conversation.

It needs no terminal. ` + "`deckctl resume`" + ` brings back one, and ` + "`deckctl rm`" + ` gives one up.`,
		Example: "  deckctl restore --dry-run",
		Args:    cli.Args(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().BoolVarP(&o.dryRun, "dry-run", "n", false, "only list them")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *restoreOptions) outcomes(ctx context.Context) (outcomes []deck.Restored, err error) {
	if !o.dryRun {
		return cli.Call(ctx, o.Env, ops.RestoreTerminals, ops.Surroundings{Env: os.Environ()})
	}
	terminals, err := cli.Call(ctx, o.Env, ops.ListTerminals, ops.TerminalFilter{})
	for _, terminal := range terminals {
		if terminal.Lost != "" {
			outcomes = append(outcomes, deck.Restored{Terminal: terminal})
		}
	}
	return outcomes, err
}

func (o *restoreOptions) run(ctx context.Context) (failure error) {
	outcomes, err := o.outcomes(ctx)
	if err != nil {
		return err
	}
	rows := make([][]screen.Styled, len(outcomes))
	for i, r := range outcomes {
		result := screen.Dim.Of(cmp.Or(r.Lost, "restored"))
		if r.Error != "" {
			result, failure = screen.Red.Of(r.Error), cli.ErrReported
		}
		rows[i] = []screen.Styled{{Text: r.Session}, screen.Dim.Of(r.Agent), {Text: cmp.Or(r.Title, cli.ProjectName(r.Dir))}, result}
	}
	switch {
	case o.json:
		return cmp.Or(screen.List(o.Out, outcomes), failure)
	case len(rows) == 0:
		o.Note("No agent is lost.")
	default:
		o.Out.Table([]screen.Column{{Header: "SESSION"}, {Header: "AGENT", Drop: 1}, {Header: "NAME", Min: 10}, {Header: "RESULT", Min: 30}}, rows)
	}
	return failure
}

// NewKill makes `kill`.
func NewKill(env *cli.Env) *cobra.Command {
	return cli.SessionAction(env, ops.KillSession, "Killed", &cobra.Command{
		Use:   "kill SESSION",
		Short: "End an agent that deckd started, with all its processes",
		Long: `End an agent that deckd started, with all its processes, and close its terminal.

They get three seconds to end by themselves. The conversation can be resumed.`,
		Example: "  deckctl kill 3f2a",
	})
}
