package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

func newRubric(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	return o.finish(&cobra.Command{
		Use:       "rubric [CATEGORY]",
		Aliases:   []string{"rubrics"},
		Short:     "List what a model judge checks, with each check's weight",
		ValidArgs: strings.Fields(cli.Join(deck.Coding.Values(), " ")),
		Args:      cobra.MaximumNArgs(1),
	}, o.listRubrics)
}

func (o *options) listRubrics(ctx context.Context, args []string) error {
	if all := deck.Coding.Values(); len(args) > 0 && !slices.Contains(all, deck.Category(args[0])) {
		return cli.Usagef("%q is no category; use one of %s", args[0], cli.Join(all, ", "))
	}
	rubrics, err := cli.Call(ctx, o.Env, ops.ListRubrics, ops.None{})
	rubrics = slices.DeleteFunc(rubrics, func(r deck.Rubric) bool { return len(args) > 0 && string(r.Category) != args[0] })
	if done, err := cli.Listed(o.Env, o.json, rubrics, err, "That category has no rubric."); done {
		return err
	}
	for i, rubric := range rubrics {
		if i > 0 {
			o.Out.Printf("\n")
		}
		o.Out.Printf("%s  %s\n", screen.Bold.Of(string(rubric.Category)), screen.Dim.Of(fmt.Sprint("version ", rubric.Version)))
		total := 0.0
		for _, check := range rubric.Checks {
			total += check.Weight
		}
		for _, check := range rubric.Checks {
			o.item(screen.Dim.Of(fmt.Sprintf("%5s", percent(check.Weight/total))), 7, screen.Plain.Of(check.Question))
		}
	}
	return nil
}
