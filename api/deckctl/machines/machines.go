// Package machines has the commands that join deckds to a hub.
package machines

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// New makes `machines`.
func New(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "machines",
		Short: "List this machine and those that relay to it",
		Long:  "List this machine and its workers. `deckctl token create NAME --scope relay` lets one in, and `deckctl devices revoke NAME` cuts it off.",
		Args:  cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			machines, err := cli.Call(cmd.Context(), env, ops.ListMachines, ops.None{})
			if done, err := cli.Listed(env, asJSON, machines, err, ""); done {
				return err
			}
			rows := make([][]screen.Styled, len(machines))
			for i, m := range machines {
				rows[i] = []screen.Styled{{Text: m.Name}, link(env, m), {Text: strconv.Itoa(m.Sessions)}, {Text: string(m.Allow)}, screen.Dim.Of(m.Version)}
			}
			env.Out.Table([]screen.Column{{Header: "NAME", Min: 12}, {Header: "LINK"}, {Header: "SESSIONS"}, {Header: "ALLOWS", Drop: 2}, {Header: "VERSION", Drop: 1}}, rows)
			return nil
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

// Workers counts the workers, and names those that are out of reach. A deckd that does not answer has none.
func Workers(ctx context.Context, env *cli.Env) (count int, away []string) {
	machines, _ := cli.Call(ctx, env, ops.ListMachines, ops.None{})
	for _, m := range machines {
		if m.Local {
			continue
		}
		if count++; !m.Reachable {
			away = append(away, m.Name)
		}
	}
	return count, away
}

// PrintSummary adds the hub and the workers, if there are any, to a list of fields.
func PrintSummary(ctx context.Context, env *cli.Env) {
	if status, _ := cli.Call(ctx, env, ops.GetRelay, ops.None{}); status.Set {
		link := linkToHub(status)
		env.Out.Field("Hub", link.Style.Of(status.URL+", "+link.Text))
	}
	switch count, away := Workers(ctx, env); {
	case len(away) > 0:
		env.Out.Field("Workers", screen.Yellow.Of(fmt.Sprintf("%d, %d unreachable; see `deckctl machines`", count, len(away))))
	case count > 0:
		env.Out.Field("Workers", screen.Plain.Of(fmt.Sprintf("%d, all connected", count)))
	}
}

func link(env *cli.Env, m deck.Machine) screen.Styled {
	switch {
	case m.Local:
		return screen.Dim.Of("this one")
	case m.Reachable:
		return screen.Green.Of("connected")
	}
	return screen.Red.Of("unreachable, seen " + env.Ago(m.LastSeen))
}
