package eval

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// screenful is how many episodes a terminal gets unless it asks. A pipe and JSON get all.
const screenful = 30

type listOptions struct {
	options
	filter ops.EpisodeFilter
	count  uint
	all    bool
}

func newList(env *cli.Env) *cobra.Command {
	o := &listOptions{options: options{Env: env}}
	cmd := &cobra.Command{
		Use:        "ls",
		SuggestFor: []string{"list", "runs"},
		Short:      "List episodes with their scores, the latest first",
		Example: `  deckctl eval ls --band fail --since 7d
  deckctl eval ls --project . --json | jq '.[] | select(.score == null) | .id'`,
	}
	filterFlags(cmd, &o.filter)
	cmd.Flags().UintVarP(&o.count, "limit", "n", 0, "list at most `N` (default 30 in a terminal, else all)")
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "list all, also in a terminal")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	return o.finish(cmd, func(ctx context.Context, _ []string) error {
		if err := checkLimit(cmd, o.count); err != nil {
			return err
		}
		return o.run(ctx)
	})
}

func checkLimit(cmd *cobra.Command, count uint) error {
	if count == 0 && cmd.Flags().Changed("limit") {
		return cli.Usagef("--limit is at least 1")
	}
	return nil
}

func (o *listOptions) run(ctx context.Context) error {
	if o.Out.Terminal() && !o.json && !o.all {
		o.count = cmp.Or(o.count, screenful)
	}
	episodes, err := latest(ctx, o.Env, ops.ListEpisodes, o.filter, o.count, func(e deck.Episode) string { return e.ID })
	none := "No episode matches. `deckctl eval ls` without filters lists them all."
	if o.filter == (ops.EpisodeFilter{}) {
		none = noEpisodes
	}
	if done, err := cli.Listed(o.Env, o.json, episodes, err, o.Err.Wrap(none, 0)); done {
		return err
	}
	rows := make([][]screen.Styled, len(episodes))
	for i, e := range episodes {
		rows[i] = []screen.Styled{
			{Text: e.ID}, screen.Dim.Of(screen.Span(o.Now().Sub(e.EndedAt))), score(e.Score), {Text: string(e.Category)},
			screen.Dim.Of(e.Agent), screen.Dim.Of(cmp.Or(e.Model, unknown)), {Text: known(e.CostUSD, screen.Dollars)},
			{Text: cli.ProjectName(e.Project)}, about(&e),
		}
	}
	columns := []screen.Column{
		{Header: "ID"}, {Header: "AGE"}, {Header: "SCORE", Right: true}, {Header: "CATEGORY"}, {Header: "AGENT", Drop: 1},
		{Header: "MODEL", Min: 17, Drop: 4}, {Header: "COST", Right: true, Drop: 3}, {Header: "PROJECT", Min: 10, Drop: 2}, {Header: "TITLE", Min: 28},
	}
	if slices.ContainsFunc(episodes, func(e deck.Episode) bool { return e.Relayed }) {
		columns = slices.Insert(columns, 2, screen.Column{Header: "MACHINE", Min: 8})
		for i, e := range episodes {
			rows[i] = slices.Insert(rows[i], 2, screen.Plain.Of(e.Machine))
		}
	}
	o.Out.Table(columns, rows)
	if uint(len(episodes)) == o.count {
		o.hint("`deckctl eval show ID` gives the evidence, and -n or --all lists more.")
	} else {
		o.hint("`deckctl eval show ID` gives the evidence.")
	}
	return nil
}

// about puts what explains the score before the title, where clipping spares it.
func about(e *deck.Episode) screen.Styled {
	switch {
	case e.Label != deck.NoLabel:
		return screen.Plain.Of("(thumbs " + string(e.Label) + ") " + title(e))
	case e.Declined != "":
		return screen.Dim.Of("(declined) " + title(e) + " · " + e.Declined)
	case e.Boundary == deck.StillOpen:
		return screen.Plain.Of("(open) " + title(e))
	}
	return screen.Plain.Of(title(e))
}
