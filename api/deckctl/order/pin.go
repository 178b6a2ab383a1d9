// Package order holds the commands for the board's order and its critters' hats.
package order

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// NewPin makes `pin`.
func NewPin(env *cli.Env) *cobra.Command {
	return cli.Group(&cobra.Command{
		Use:   "pin",
		Short: "Give sessions weights in the board's order",
		Long: `Sessions sort by weight, which is 0 unless pinned, and then by when they came. Every surface shows that order.

A pin lasts through restarts, /clear and resume, until its session has gone unseen for 30 days.`,
		Example: "  deckctl pin set 3f2a -10\n  deckctl pin clear 3f2a",
	}, newSet(env), newClear(env), newList(env))
}

func pin(cmd *cobra.Command, env *cli.Env, ref string, weight int, asJSON bool) error {
	session, err := cli.Call(cmd.Context(), env, ops.PinSession, ops.NewPin{SessionRef: ops.SessionRef{ID: ref}, Weight: weight})
	switch {
	case err != nil:
		return err
	case weight == 0:
		return env.Did("Unpinned", session, asJSON)
	}
	return env.Did("Pinned at "+strconv.Itoa(weight), session, asJSON)
}

func newSet(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:                "set SESSION WEIGHT",
		Short:              "Pin a session, with a weight from -9999 (first) to 9999 (last)",
		Example:            "  deckctl pin set 3f2a -10",
		ValidArgsFunction:  cli.CompleteSessions(env),
		DisableFlagParsing: true, // A negative weight would be taken for flags.
		RunE: func(cmd *cobra.Command, args []string) error {
			var negative []string
			args = slices.DeleteFunc(args, func(arg string) bool {
				number, _ := strconv.Atoi(arg)
				if number < 0 {
					negative = append(negative, arg)
				}
				return number < 0
			})
			if err := cmd.Flags().Parse(args); err != nil {
				return cli.Usagef("%w", err)
			}
			if help, _ := cmd.Flags().GetBool("help"); help {
				return cmd.Help()
			}
			args = append(cmd.Flags().Args(), negative...)
			if err := cli.Args("SESSION", "WEIGHT")(cmd, args); err != nil {
				return cli.Usagef("%w", err)
			}
			weight, err := strconv.Atoi(args[1])
			if err != nil || weight < -deck.MaxPin || weight > deck.MaxPin {
				return cli.Usagef("WEIGHT must be a whole number from -%d to %[1]d", deck.MaxPin)
			}
			return pin(cmd, env, args[0], weight, asJSON)
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

func newClear(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "clear SESSION",
		Short:             "Take a session's pin away",
		Example:           "  deckctl pin clear 3f2a",
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.Complete(env, ops.ListPins, func(s deck.Session) (string, string) { return s.ID, cli.Label(s) }),
		RunE:              func(cmd *cobra.Command, args []string) error { return pin(cmd, env, args[0], 0, asJSON) },
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

func newList(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the pins, those of ended sessions too",
		Example: "  deckctl pin list",
		Args:    cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			pinned, err := cli.Call(cmd.Context(), env, ops.ListPins, ops.None{})
			if done, err := cli.Listed(env, asJSON, pinned, err, "No session is pinned."); done {
				return err
			}
			rows := make([][]screen.Styled, len(pinned))
			for i, s := range pinned {
				rows[i] = []screen.Styled{{Text: strconv.Itoa(s.Pin)}, {Text: s.ID}, screen.Dim.Of(string(s.State)), {Text: cli.Label(s)}}
			}
			env.Out.Table([]screen.Column{{Header: "WEIGHT", Right: true}, {Header: "ID"}, {Header: "STATE", Drop: 1}, {Header: "SESSION", Min: 12}}, rows)
			return nil
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}

// NewMove makes `move`.
func NewMove(env *cli.Env) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "move SESSION N",
		Short:             "Put a session at a position on the board",
		Long:              "Put a session at position N, from 1, by setting the pins that it takes. `deckctl pin list` shows them.",
		Example:           "  deckctl move 3f2a 1",
		Args:              cli.Args("SESSION", "N"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			position, err := strconv.Atoi(args[1])
			if err != nil || position < 1 {
				return cli.Usagef("N must be a whole number from 1")
			}
			board, err := cli.Call(cmd.Context(), env, ops.MoveSession, ops.NewPosition{SessionRef: ops.SessionRef{ID: args[0]}, Position: position})
			if position = min(position, len(board)); err != nil || position == 0 {
				return err
			}
			return env.Did("Moved to "+strconv.Itoa(position), board[position-1], asJSON)
		},
	}
	cli.JSONFlag(cmd, &asJSON)
	return cmd
}
