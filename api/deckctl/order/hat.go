package order

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/drivers/git"
)

const automatic = "auto"

type hatOptions struct {
	*cli.Env
	json bool
}

// NewHat makes `hat`.
func NewHat(env *cli.Env) *cobra.Command {
	o := hatOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "hat [[PROJECT] HAT]",
		Short: "Choose the hat that a project's critters wear",
		Long: `Choose the hat that a project's critters wear, or with no arguments list the hats.

PROJECT is a project's name, one of its sessions or a path; by default the current folder. The hat "auto" is the one that its name picks.`,
		Example: "  deckctl hat wizard\n  deckctl hat billing auto",
		Args:    cobra.MaximumNArgs(2),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return append(critter.Load().HatNames(), automatic), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch len(args) {
			case 0:
				return o.list(cmd.Context())
			case 1:
				return o.set(cmd.Context(), ".", args[0])
			}
			return o.set(cmd.Context(), args[0], args[1])
		},
	}
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *hatOptions) list(ctx context.Context) error {
	hats, err := cli.Call(ctx, o.Env, ops.ListHats, ops.None{})
	if err != nil {
		return err
	}
	if o.json {
		return screen.List(o.Out, hats.Chosen)
	}
	var rows [][]screen.Styled
	for _, name := range hats.Names {
		var wearers []string
		for _, chosen := range hats.Chosen {
			if chosen.Hat == name {
				wearers = append(wearers, chosen.Project)
			}
		}
		rows = append(rows, []screen.Styled{{Text: name}, {Text: strings.Join(wearers, ", ")}})
	}
	o.Out.Table([]screen.Column{{Header: "HAT"}, {Header: "CHOSEN FOR", Min: 12}}, rows)
	return nil
}

func (o *hatOptions) set(ctx context.Context, ref, hat string) error {
	project, err := o.project(ctx, ref)
	if err != nil {
		return err
	}
	if hat == automatic {
		hat = ""
	}
	chosen, err := cli.Call(ctx, o.Env, ops.SetHat, deck.ProjectHat{Project: project, Hat: hat})
	if err != nil {
		return cli.BadValue(err)
	}
	if o.json {
		return o.Out.JSON(chosen)
	}
	o.Out.Printf("%s wears %s.\n", screen.Line(project), cmp.Or(hat, critter.Load().Hat(project, "").Name))
	return nil
}

// project takes a name that is no live session's project, and no session's id or title, for a project yet to come.
func (o *hatOptions) project(ctx context.Context, ref string) (string, error) {
	if ref == "." || ref == ".." || strings.ContainsAny(ref, `/\`) {
		dir, err := filepath.Abs(ref)
		return strings.TrimSuffix(filepath.Base(git.Project(dir)), ".git"), err
	}
	live, err := cli.Call(ctx, o.Env, ops.ListSessions, ops.SessionFilter{})
	if err != nil || slices.ContainsFunc(live, func(s deck.Session) bool { return s.Project == ref }) {
		return ref, err
	}
	session, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: ref})
	if deck.CodeOf(err) == deck.NotFound {
		return ref, nil
	}
	return session.Project, err
}
