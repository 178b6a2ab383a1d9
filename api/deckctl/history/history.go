// Package history holds the commands that find and print conversations.
package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type searchOptions struct {
	*cli.Env
	query ops.HistoryQuery
	count uint
	json  bool
}

// New makes `history`.
func New(env *cli.Env) *cobra.Command {
	o := searchOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "history [WORDS...]",
		Short: "Search all conversations, past and live",
		Long: `List the conversations that hold all the words in their prompts, replies, id, title, folder or branch,
the most recent first. Nothing in the words is syntax; put -- before any that starts with a dash.`,
		Example: `  deckctl history retry storm
  deckctl history --project . -n 5
  deckctl history -- --force-with-lease`,
		RunE: func(cmd *cobra.Command, words []string) error {
			if o.count == 0 {
				return cli.Usagef("-n must be at least 1")
			}
			o.query.Words = strings.Join(words, " ")
			return o.run(cmd.Context())
		},
	}
	cli.AgentFlag(cmd, &o.query.Agent)
	cli.ProjectFlag(cmd, &o.query.Project)
	cmd.Flags().UintVarP(&o.count, "limit", "n", 20, "list at most `N` conversations")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *searchOptions) run(ctx context.Context) error {
	hits, err := o.search(ctx)
	switch {
	case err != nil:
		return cli.BadValue(err)
	case o.json:
		return screen.List(o.Out, hits)
	case len(hits) == 0 && o.query == ops.HistoryQuery{}:
		o.Note("No conversations yet. deckd indexes what Claude Code, Codex and opencode record on this machine.")
		return nil
	case len(hits) == 0:
		o.Note("No conversation matches.")
		return nil
	case strings.TrimSpace(o.query.Words) == "":
		o.printTable(hits)
	default:
		o.printHits(hits)
	}
	if o.Out.Terminal() && uint(len(hits)) == o.count {
		o.Note("`deckctl read ID` prints one, and -n lists more.")
	} else if o.Out.Terminal() {
		o.Note("`deckctl read ID` prints one.")
	}
	return nil
}

func (o *searchOptions) search(ctx context.Context) (hits []deck.Hit, err error) {
	listed := map[string]bool{}
	for query := o.query; uint(len(hits)) < o.count; query.Offset += query.Limit {
		query.Limit = int(min(o.count-uint(len(hits)), ops.MaxPage))
		page, err := cli.Call(ctx, o.Env, ops.SearchHistory, query)
		if err != nil {
			return nil, err
		}
		for _, hit := range page {
			// A conversation that goes on between two pages pushes the others down.
			if !listed[hit.ID] {
				hits, listed[hit.ID] = append(hits, hit), true
			}
		}
		if len(page) < query.Limit {
			break
		}
	}
	return hits, nil
}

// Ids are whole in both forms: a prefix that is unique among these may not be so in all history.
func (o *searchOptions) printTable(hits []deck.Hit) {
	rows := make([][]screen.Styled, len(hits))
	for i, hit := range hits {
		rows[i] = []screen.Styled{
			{Text: hit.ID}, screen.Dim.Of(screen.Span(o.Now().Sub(hit.UpdatedAt))), screen.Dim.Of(hit.Agent),
			{Text: cli.ProjectName(hit.Project)}, {Text: hit.Title},
		}
	}
	o.Out.Table([]screen.Column{
		{Header: "ID"}, {Header: "AGE"}, {Header: "AGENT", Drop: 2}, {Header: "PROJECT", Min: 8, Drop: 1}, {Header: "TITLE", Min: 16},
	}, rows)
}

func (o *searchOptions) printHits(hits []deck.Hit) {
	for i, hit := range hits {
		if i > 0 {
			o.Out.Printf("\n")
		}
		about := slices.DeleteFunc([]string{o.Ago(hit.UpdatedAt), hit.Agent, cli.ProjectName(hit.Project), hit.Branch}, func(s string) bool { return s == "" })
		o.Out.Printf("%s  %s\n", screen.Cyan.Of(screen.Line(hit.ID)), screen.Dim.Of(o.Out.Fit(strings.Join(about, " · "), len(hit.ID)+2)))
		o.Out.Printf("  %s\n", screen.Bold.Of(o.Out.Fit(cmp.Or(hit.Title, "(no title)"), 2)))
		if hit.Snippet != "" {
			o.Out.Snippet(hit.Snippet, hit.Matches)
		}
	}
}
